"""The published GPT-2, run on a learner's own code."""

LOADER = "gpt2_weights"  # the kata
