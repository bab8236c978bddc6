"""From a run's results to points, and to what a student is shown."""

from dataclasses import replace

from gptkata.grader.modes.classroom.assignment import Assignment
from gptkata.grader.results import CheckResult, StepResult
from gptkata.grader.results.classroom import ExerciseMark, Flag

_DOUBTS = {
    "wall clock": "ran out of wall-clock time, not CPU time: it waits for something, or the machine was overloaded.",
    "died": "ended its process with no answer, twice: it calls os._exit(), or the system killed it.",
}


def mark_step(step: StepResult, assignment: Assignment) -> ExerciseMark:
    points = next(points for kata, points in assignment.points.items() if kata.id == step.id)
    unmet = [replace(check, pictures=[], prints="", crash="") for check in step.checks if check.status != "pass"]
    return ExerciseMark(step.id, step.status, round(points * step.credit(assignment.partial_credit), 2), points, unmet)


def flags_of(steps: list[StepResult], handed_in: set[str]) -> list[Flag]:
    """Marks lost to something other than a wrong answer. A missing file has its flag already."""
    flags = []
    for step in (step for step in steps if step.file in handed_in):
        if step.doubt.startswith("import "):
            advice = "If it is a package that you allow, install it and run this again."
            flags.append(Flag("import", f"{step.file} needs `{step.doubt}`, which is not found. {advice}"))
        elif step.doubt:
            flags.append(Flag("stopped", f"{step.file} {_DOUBTS[step.doubt]} The next run tries it again."))
        elif step.status == "error":
            crash = next(check.crash or check.message for check in step.checks if check.status == "error")
            flags.append(Flag("error", f"{step.file} does not run. {crash.splitlines()[0][:200]}"))
    return flags


def as_feedback(step: StepResult, level: str) -> StepResult:
    if level == "scores":
        return replace(step, checks=[], uses={})
    if level == "checks":
        return replace(step, checks=[CheckResult(check.name, check.status) for check in step.checks])
    if "kit" in step.uses.values():  # it could have printed something about the solution that it was lent
        return replace(step, checks=[replace(check, prints="") for check in step.checks])
    return step
