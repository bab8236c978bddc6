"""One folder for each kata: its description, checks, probes and mistakes."""
