"""Missed questions and past mistakes, brought back on a spaced schedule."""
