"""Runs one step's checks against one worker and writes up the result."""

import importlib
from functools import cache

from gptkata.grader.engine.catalogue import Mistake
from gptkata.grader.engine.judge.crashes import Crash
from gptkata.grader.engine.judge.diagnosis import diagnose, known_by_error
from gptkata.grader.engine.judge.session import Session, order_for
from gptkata.grader.engine.judge.trial import Check, Failure, Trial, Undecided
from gptkata.grader.engine.kata import Kata
from gptkata.grader.results import CheckResult, GraderFault, Status, StepResult

PRINT_LINES, PRINT_CHARACTERS = 12, 1000


@cache
def checks_of(kata: Kata) -> list[Check]:
    module = importlib.import_module(f"gptkata.grader.katas.{kata.module}.checks")
    return [value for value in vars(module).values() if isinstance(value, Check)]


def _capped(prints: str) -> str:
    kept = "\n".join(prints.rstrip()[:PRINT_CHARACTERS].splitlines()[:PRINT_LINES])
    return kept if kept == "\n".join(prints.rstrip().splitlines()) else f"{kept}\n... (the rest is cut)"


def _failed(name: str, status: Status, observation: str, mistakes: list[Mistake], prints: str) -> CheckResult:
    message = "\n".join([*(mistake.why for mistake in mistakes), observation])
    return CheckResult(name, status, message, {m.id: m.title for m in mistakes}, prints=_capped(prints))


def not_loaded(kata: Kata, why: str, mistakes: list[Mistake], prints: str = "", status: Status = "error") -> StepResult:
    checks = [_failed(f"{kata.file} loads", status, why, mistakes, prints)]
    checks[0].crash = why if status == "error" else ""
    checks += [CheckResult(check.name, "skip") for check in checks_of(kata)]
    return StepResult(kata.id, kata.title, kata.file, status, checks)


def _run_check(check: Check, trial: Trial, explain: bool) -> CheckResult:
    trial.begin(check.name)
    try:
        check.run(trial)
    except Failure as failure:
        trial.failure = trial.failure or failure
    except Undecided:
        if not trial.failure:
            return CheckResult(check.name, "skip")

    result = CheckResult(check.name, "pass")
    if failed := trial.failure:
        trial.failed_checks.add(check)
        record = failed.record or (trial.history[-1] if trial.history else None)
        status = failed.crash.status if failed.crash else "fail"
        mistakes = diagnose(trial, failed) if explain else []
        trial.named.update(mistake.id for mistake in mistakes)
        result = _failed(check.name, status, str(failed), mistakes, record.prints if record else "")
        result.crash = str(failed) if failed.crash and status != "todo" else ""
        trial.failure = Failure(str(failed), record=record)
    result.measured, result.pictures = trial.measured, trial.pictures
    return result


def _overall(kata: Kata, statuses: set[Status]) -> Status:
    worst: Status
    for worst in ("error", "fail", "todo"):
        if worst in statuses:
            return worst
    if statuses != {"pass"}:
        raise GraderFault(f"The checks of {kata.id} reached no verdict.")
    return "pass"


def run_step(session: Session, seed: int, explain: bool, replay: bool) -> StepResult:
    """Without `explain` only the verdict is wanted, so the first failure ends the run."""
    kata, trial = session.job.kata, Trial(session, seed)
    loaded, load_prints = session.load()
    if isinstance(loaded, Crash):
        why = loaded.describe(f"while importing {kata.file}", session.job.files)
        status: Status = "todo" if loaded.status == "todo" else "error"
        step = not_loaded(kata, why, known_by_error(trial, loaded), load_prints, status)
        step.replay = session.replay(None) if replay else ""
        step.doubt = loaded.doubt
        return step

    results: dict[Check, CheckResult] = {}
    culprit = None
    for check in checks_of(kata):
        settled = session.lost or (culprit and not explain)
        if settled or any(results[needed].status != "pass" for needed in check.needs):
            results[check] = CheckResult(check.name, "skip")
            continue
        results[check] = result = _run_check(check, trial, explain)
        if trial.failure and not culprit:
            culprit = trial.failure.record
            result.prints = _capped(load_prints + (culprit.prints if culprit else ""))

    checks = list(results.values())
    step = StepResult(kata.id, kata.title, kata.file, _overall(kata, {check.status for check in checks}), checks)
    step.stuck_on = culprit.call.target.split()[0] if culprit else ""
    step.doubt = next((r.got.doubt for r in trial.history if isinstance(r.got, Crash) and r.got.doubt), "")
    if replay:
        shown = culprit or trial.history[-1]
        step.replay = session.replay(order_for(shown.call, shown.probe))
    return step
