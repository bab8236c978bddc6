"""A question as it is asked, and the reply to it. Both are plain data, so that an interview can store them."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["number", "shape", "choice", "open"]
LETTERS = "abcdefgh"


@dataclass
class Question:
    id: str
    kata: str
    kind: Kind
    text: str  # with any choices in it
    answer: str  # as it is shown
    explanation: str = ""
    points: list[str] = field(default_factory=list)  # what a good answer to an open question covers
    values: list[float] = field(default_factory=list)  # the number, the shape's axes, or the right choice's index
    sizes: dict[str, float] = field(default_factory=dict)  # what the letters in the text stand for
    choices: list[str] = field(default_factory=list)
    exact: bool = False  # rounding would hide the very slip that the question is about
    percent: bool = False


@dataclass
class Reply:
    question_id: str
    typed: str
    score: float  # from 0 to 1
    self_marked: bool
