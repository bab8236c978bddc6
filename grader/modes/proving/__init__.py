"""The self-check: the proof that a kata, the kit's or an instructor's, grades and teaches as it should."""
