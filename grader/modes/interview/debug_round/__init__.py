"""The debug round: one runnable file with planted bugs, and the marking of a candidate's fixes."""

from gptkata.grader.modes.interview.debug_round.marking import Marking, mark
from gptkata.grader.modes.interview.debug_round.planting import MAX_BUGS, PlantedBug, Round, make, plant, plantable
from gptkata.grader.modes.interview.debug_round.program import FILE

__all__ = ["FILE", "MAX_BUGS", "Marking", "PlantedBug", "Round", "make", "mark", "plant", "plantable"]
