"""The published GPT-2, run on a learner's own code."""
