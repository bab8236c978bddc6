"""What a lab produces, and the charts that labs and training draw."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Curve:
    name: str
    x: Sequence[float]
    y: list[float]

    @classmethod
    def of_losses(cls, name: str, losses: list[float], points: int = 100) -> Curve:
        """The first loss as it was, then means over runs of steps, so that noise does not hide the trend."""
        size = max(1, len(losses) // points)
        runs = [(start, losses[start : start + size]) for start in range(1, len(losses), size)]
        x = [0.0, *(start + (len(run) - 1) / 2 for start, run in runs)]
        return cls(name, x, [losses[0], *(sum(run) / len(run) for _, run in runs)])


@dataclass
class LineChart:
    title: str
    x_label: str
    y_label: str
    curves: list[Curve]
    log_x: bool = False
    log_y: bool = False
    x_end: float = 0  # how far the axis runs, if the curves have not got there yet


@dataclass
class BarChart:
    """A panel for each series, with the same labels and the same scale."""

    title: str
    labels: list[str]
    series: dict[str, list[float]]


@dataclass
class Findings:
    outcome: int  # the choice that came true
    lines: list[str]
    figures: dict[str, dict[str, float]]  # by row, then by column
    charts: list[LineChart | BarChart]
    samples: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    setup: str
    text: str
    choices: list[str]


@dataclass
class LabResult:
    question: Question
    seed: int
    steps: int | None  # if not the lab's own
    prediction: int | None
    findings: Findings

    @property
    def verdict(self) -> str:
        happened = f"What happened: {self.question.choices[self.findings.outcome]}."
        if self.prediction is None:
            return happened
        if self.prediction == self.findings.outcome:
            return f"{happened} That is what you predicted."
        return f"{happened} You predicted: {self.question.choices[self.prediction]}."
