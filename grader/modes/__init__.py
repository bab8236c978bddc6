"""The ways to use the engine."""
