"""Auditing a GPT that was written without the stubs."""
