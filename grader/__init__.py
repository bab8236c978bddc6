"""The grader. Imports run one way: commands, modes, engine, results. Reports read results only."""
