"""Keeps replies in the workspace's history, where `review` finds them."""

import time
from collections.abc import Callable
from pathlib import Path

from gptkata.grader.modes.interview.oral.question import Question, Reply
from gptkata.grader.modes.practice.history import History

EVENT = "question"
_ENOUGH_OF_AN_OPEN_ANSWER = 2 / 3


def is_missed(score: float) -> bool:
    return score < _ENOUGH_OF_AN_OPEN_ANSWER


def record(
    folder: Path, question: Question, reply: Reply, clock: Callable[[], float] = time.time, in_review: bool = False
) -> None:
    """Outside the user's own workspace this does nothing."""
    details = {"question": question.id, "score": reply.score, "at": clock(), "in_review": in_review}
    History(folder).add(EVENT, {question.kata: details})
