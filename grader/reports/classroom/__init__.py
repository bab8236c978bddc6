"""A graded class as tables, pages and a summary for the terminal."""
