"""What an interview produces. Times are seconds since its start."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Verdict:
    """All that a check may say while the clock runs."""

    id: str
    status: str
    crashes: list[str] = field(default_factory=list)
    remark: str = ""  # what the interviewer says next


@dataclass
class ScoreLine:
    name: str
    outcome: str
    points: float
    possible: float  # 0 for a deduction


@dataclass
class Finding:
    """A mistake that the candidate made, or a bug that was planted for them."""

    step: str
    id: str  # in the catalogue; empty for a failure that has no name
    title: str
    diagnosis: str
    fixed: bool = False
    lines: list[int] = field(default_factory=list)  # of a planted bug, in the file as it was handed out
    code: str = ""
    seen_fixed: float | None = None  # when a check first found a planted bug fixed


@dataclass
class Answer:
    number: int
    question: str
    typed: str
    expected: str
    explanation: str
    key_points: list[str]
    self_marked: bool
    score: float | None  # from 0 to 1; None for an open answer that has not been marked yet
    late: str = ""  # what was answered after the deadline, if that differs


@dataclass
class Stage:
    """One row of the timeline."""

    name: str
    planned_start: float
    budget: float
    spans: list[list[float]]  # [from, to] of each stretch of work
    checks: list[list[Any]]  # [time, whether it passed]

    @property
    def spent(self) -> float:
        return sum(end - start for start, end in self.spans)

    @property
    def passed_at(self) -> float | None:
        return next((time for time, passed in self.checks if passed), None)


@dataclass
class Earlier:
    started: float  # Unix time
    score: float
    mistakes: dict[str, str]  # id: title


@dataclass
class Debrief:
    round: str
    title: str
    seed: int
    started: float  # Unix time
    allowed: float
    submitted: float
    score: float
    max_score: float
    rubric: list[str]
    lines: list[ScoreLine]
    findings: list[Finding]
    answers: list[Answer]
    timeline: list[Stage]
    earlier: list[Earlier]  # interviews of the same kind, oldest first
    practise: list[str]
    notes: list[str]
    overtime_score: float | None  # None if nothing changed after the deadline
    ending: str = ""  # a sentence on the KV cache that ends a debug round

    @property
    def mistakes(self) -> dict[str, str]:
        """Those to remember: a planted bug that was found is no mistake of the candidate's."""
        return {each.id: each.title for each in self.findings if each.id and not (each.fixed and each.lines)}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Debrief:
        """The inverse of `dataclasses.asdict`."""
        parts = {"lines": ScoreLine, "findings": Finding, "answers": Answer, "timeline": Stage, "earlier": Earlier}
        nested: dict[str, Any] = {name: [kind(**each) for each in data[name]] for name, kind in parts.items()}
        return cls(**data | nested)


@dataclass
class Section:
    heading: str
    paragraphs: list[str]
    code: str = ""


@dataclass
class Sheet:
    """What a friend needs to run a round."""

    title: str
    sections: list[Section]


def clock_face(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds)), 60)
    return f"{minutes}:{rest:02}"
