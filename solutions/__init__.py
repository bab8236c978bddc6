"""The reference answers."""
