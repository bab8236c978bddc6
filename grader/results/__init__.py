"""What grading produces. Plain data, shared by the engine, the modes and the reports."""

from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["pass", "fail", "todo", "error", "skip"]


class UsageProblem(Exception):
    """Something the user can put right. The message says what; the exit status is 2."""


class GraderFault(Exception):
    """A fault of the grader's own, which must never count against a learner. The exit status is 3."""


@dataclass
class Picture:
    """Numbers that a report can draw. Each series is a grid, a curve, or for bars a {label: size}."""

    kind: Literal["grids", "curve", "bars"]
    title: str
    series: dict[str, Any]


@dataclass
class CheckResult:
    name: str
    status: Status
    message: str = ""
    mistakes: dict[str, str] = field(default_factory=dict)  # id: title
    measured: str = ""
    prints: str = ""
    pictures: list[Picture] = field(default_factory=list)
    crash: str = ""  # if the answer crashed or did not load: that part of the message, with no diagnosis


@dataclass
class StepResult:
    id: str
    title: str
    file: str
    status: Status
    checks: list[CheckResult]
    uses: dict[str, Literal["yours", "kit"]] = field(default_factory=dict)  # whose earlier steps it ran on
    stuck_on: str = ""  # the function or class that the first failure was in
    replay: str = ""  # the failing scenario, for the debugger; empty unless asked for
    # What ended it that need not be the answer's doing: the wall clock, a silent death, or `import NAME`.
    doubt: str = ""

    @property
    def passed_checks(self) -> int:
        return sum(check.status == "pass" for check in self.checks)

    def credit(self, partial: float) -> float:
        """From 0 to 1. Short of a pass, it is `partial` times the share of checks that pass."""
        return 1.0 if self.status == "pass" else partial * self.passed_checks / len(self.checks)

    @property
    def mistakes(self) -> dict[str, str]:
        return {mistake: title for check in self.checks for mistake, title in check.mistakes.items()}


@dataclass
class RunResult:
    seed: int
    steps: list[StepResult]
    audit: dict[str, Any] | None = None  # an Audit as plain data, if one was asked for

    @property
    def passed(self) -> bool:
        return bool(self.steps) and all(step.status == "pass" for step in self.steps)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> RunResult:
        """The inverse of `dataclasses.asdict`."""

        def check(fields: dict[str, Any]) -> CheckResult:
            pictures = [Picture(**picture) for picture in fields.pop("pictures")]
            return CheckResult(**fields, pictures=pictures)

        steps = [StepResult(**step | {"checks": [check(each) for each in step["checks"]]}) for step in data["steps"]]
        return cls(data["seed"], steps, data.get("audit"))
