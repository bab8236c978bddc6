"""Runs a learner's code. Nothing here may hold or import a check or a solution."""
