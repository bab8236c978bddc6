"""A learner at work in their own workspace."""
