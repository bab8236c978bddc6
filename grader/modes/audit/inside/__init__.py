"""The audit's half that runs in a worker: it loads the file, builds the model and reports plain values.

A confined worker can't read the kit, so this package is sent along with each job. Its modules import each other
relatively, and nothing of the kit but what a worker has already loaded.
"""
