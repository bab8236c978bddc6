"""What differs between the rounds. Each module here is a `Rules`."""

import importlib
from dataclasses import dataclass, field
from typing import Protocol, cast

from gptkata.grader.modes.interview.plan import Plan
from gptkata.grader.modes.interview.record import Interview
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.results.interview import Finding, ScoreLine, Section, Verdict

MAX_SCORE = 100
HINT_COST = 3
HINT_RULE = f"Each hint taken before the deadline costs {HINT_COST} points. The score does not go below 0."


@dataclass
class Ladder:
    topic: str
    hints: list[str]


@dataclass
class Assessment:
    """One version of the candidate's work, marked."""

    lines: list[ScoreLine] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    ladders: dict[str, Ladder] = field(default_factory=dict)  # by verdict id, for what is not right yet
    practise: list[str] = field(default_factory=list)  # the most urgent first
    notes: list[str] = field(default_factory=list)
    ending: str = ""


class Rules(Protocol):
    RUBRIC: list[str]

    def files(self, plan: Plan) -> dict[str, str]:
        """What the candidate starts from."""

    def task(self, plan: Plan) -> str:
        """What the candidate is told."""

    def budgets(self, plan: Plan) -> list[tuple[str, str, float]]:
        """Each part's id, its file and its share of the time."""

    def assess(self, interview: Interview, until: float, grade: Grade, only: list[str]) -> Assessment:
        """Mark the work on record for the moment `until`: the parts in `only`, or all if that is empty."""

    def sheet(self, plan: Plan) -> list[Section]:
        """What the interviewer knows."""


def rules_of(plan: Plan) -> Rules:
    return cast(Rules, importlib.import_module(f"{__name__}.{plan.round}"))
