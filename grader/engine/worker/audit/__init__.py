"""The audit's half that runs in a worker: it loads a file that follows no stub, and reports what its model does."""
