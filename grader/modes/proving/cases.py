"""Answers whose verdict is known beforehand: the stub, the right answers, and the solution with each mistake in it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from gptkata.grader.engine.catalogue import Edits, Mistake, apply_edits, mistakes_of
from gptkata.grader.engine.form import text_of
from gptkata.grader.engine.kata import KIT, Kata, core_track
from gptkata.grader.engine.request import Request
from gptkata.grader.engine.submission import Submission
from gptkata.grader.results import StepResult

Kind = Literal["stub", "solution", "right", "mistake"]
KITS_ANSWERS = KIT / "tests" / "answers" / "right"  # a checkout has them, and an installed kit does not


@dataclass(frozen=True, eq=False)
class Case:
    kata: Kata
    kind: Kind
    label: str
    files: dict[str, bytes]
    mistake: Mistake | None = None

    def request(self, seed: int) -> Request:
        return Request([self.kata.id], Submission(self.files), seed)

    def objection(self, step: StepResult) -> str | None:
        """How the verdict differs from the one that is due."""
        if self.kind == "stub":
            if step.status == "todo" and all(check.status in ("todo", "skip") for check in step.checks):
                return None
            return f"{_account(step)}\nEach part of a stub should only `raise NotImplementedError`."
        if self.mistake:
            return _objection_to_diagnosis(self.mistake, step)
        if step.status != "pass":
            return _account(step)
        if [check.name for check in step.checks] != self.kata.check_names():
            return "the checks that ran are not the `@check` functions that checks.py itself defines."
        return None


def _account(step: StepResult) -> str:
    failed = next((check for check in step.checks if check.status in ("fail", "error")), None)
    if failed:
        return f"the verdict is {step.status}, at “{failed.name}”:\n{failed.message}"
    return f"the verdict is {step.status}, and {step.passed_checks} of its checks pass."


def _objection_to_diagnosis(mistake: Mistake, step: StepResult) -> str | None:
    if step.status == "pass":
        return "it passes. Add a check that exposes it."
    if step.status != "fail":
        return _account(step)
    if not step.mistakes:
        return f"it is caught but not named, as when two mistakes behave alike: {_account(step)}"
    if list(step.mistakes) != [mistake.id]:
        return f"it is named as {', '.join(step.mistakes)}. Add an input on which they differ."
    if not any(mistake.why in check.message for check in step.checks):
        return "it is named, but with another entry's explanation."
    return None


def other_answers(kata: Kata) -> list[Path]:
    """The right answers that were written apart from the solution."""
    return sorted(kata.folder.glob("right/*.py") if kata.is_private else KITS_ANSWERS.glob(f"*/{kata.file}"))


@cache
def _core_solutions() -> dict[str, bytes]:
    return {kata.file: kata.solution.read_bytes() for kata in core_track()}


def _edited(kata: Kata, edits: Edits) -> dict[str, bytes]:
    return _core_solutions() | {kata.file: apply_edits(text_of(kata.solution), edits).encode()}


def _other_answer(kata: Kata, path: Path) -> Case:
    if kata.is_private:
        return Case(kata, "right", f"right/{path.name}", {kata.file: path.read_bytes()})
    return Case(kata, "right", path.parent.name, {each.name: each.read_bytes() for each in path.parent.glob("*.py")})


def solution_case(kata: Kata, edits: Edits = ()) -> Case:
    return Case(kata, "solution", "the solution", _edited(kata, edits))


def cases_of(kata: Kata) -> list[Case]:
    stubs = {each.file: each.stub.read_bytes() for each in (*core_track(), kata)}
    conventions = kata.about.get("conventions", {})
    return [
        Case(kata, "stub", "the stub", stubs),
        solution_case(kata),
        *(_other_answer(kata, path) for path in other_answers(kata)),
        *(Case(kata, "right", f"convention {name}", _edited(kata, edits)) for name, edits in conventions.items()),
        *(
            Case(kata, "mistake", f"{name} (form {number})" if mistake.also else name, _edited(kata, form), mistake)
            for name, mistake in mistakes_of(kata).items()
            for number, form in enumerate(mistake.forms, 1)
        ),
    ]
