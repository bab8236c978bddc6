"""Decides verdicts. It holds the checks and solutions, and never runs a learner's code."""
