"""Questions to answer aloud or at a prompt: drawing them, marking the answers, and noting them for review."""

from gptkata.grader.modes.interview.oral.bank import draw, draw_up_to
from gptkata.grader.modes.interview.oral.marking import is_right
from gptkata.grader.modes.interview.oral.question import Question, Reply
from gptkata.grader.modes.interview.oral.replies import record

__all__ = ["Question", "Reply", "draw", "draw_up_to", "is_right", "record"]
