"""Grades a submission. The modules at this level import no torch, so that commands start fast."""
