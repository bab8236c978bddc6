"""Timed mock interviews."""

RECORD = ".gptkata/interview.sqlite"  # inside an interview's folder, and what marks it as one
