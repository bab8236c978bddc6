"""Results in the public JSON format."""

from typing import Any

from gptkata.grader.results import CheckResult, RunResult, StepResult

SCHEMA = 1


def _check(check: CheckResult) -> dict[str, Any]:
    return {
        "name": check.name,
        "status": check.status,
        "mistake": next(iter(check.mistakes), None),
        "mistakes": list(check.mistakes),
        "message": check.message,
        "measured": check.measured or None,
        "prints": check.prints,
    }


def step_as_json(step: StepResult) -> dict[str, Any]:
    checks = [_check(check) for check in step.checks]
    return {"id": step.id, "file": step.file, "status": step.status, "uses": step.uses, "checks": checks}


def run_as_json(run: RunResult) -> dict[str, Any]:
    return {"schema": SCHEMA, "seed": run.seed, "steps": [step_as_json(step) for step in run.steps]}
