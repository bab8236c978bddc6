"""Checking steps in a workspace. The command, watch, pytest and notebooks all come through here."""

from collections.abc import Callable
from pathlib import Path

from gptkata.grader.engine import warm
from gptkata.grader.engine.kata import Kata
from gptkata.grader.engine.request import Request, fresh_seed
from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.practice.history import History
from gptkata.grader.results import RunResult, UsageProblem

Grade = Callable[[Request], RunResult]


def check(
    folder: Path,
    katas: list[Kata],
    seed: int | None = None,
    grade: Grade = warm.grade,
    warn: Callable[[str], object] = print,
) -> RunResult:
    """Grade the files as they are at this moment, and record the result against that content."""
    submission = Submission.read(folder, katas)
    run = grade(Request([kata.id for kata in katas], submission, fresh_seed() if seed is None else seed))
    entries = {
        kata.id: {
            "digest": submission.digest(kata),
            "status": step.status,
            "seed": run.seed,
            "mistakes": step.mistakes,
            "stuck_on": step.stuck_on,
            "alone": len(katas) == 1,
        }
        for kata, step in zip(katas, run.steps, strict=True)
    }
    try:
        History(folder).add("check", entries)
    except UsageProblem as problem:  # the verdict is still worth having
        warn(f"This result was not recorded. {problem}")
    return run
