"""Starting an interview, and what a candidate may do while it runs."""

import time
from dataclasses import asdict, replace
from pathlib import Path

from gptkata.grader.engine import warm
from gptkata.grader.engine.kata import find_kata
from gptkata.grader.modes.interview import ending, places, register, snapshots
from gptkata.grader.modes.interview.plan import Plan
from gptkata.grader.modes.interview.record import Clock, Interview
from gptkata.grader.modes.interview.rounds import Assessment, rules_of
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.modes.practice.workspace import STATE_FOLDER, write_new
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.interview import Verdict
from gptkata.grader.results.progress import Hint


def start(plan: Plan, given: Path | None, clock: Clock = time.time) -> Interview:
    if other := places.find_open(given, clock):
        raise UsageProblem(
            f"An interview is already running in {other.folder}. "
            "Go on with it (`gptkata interview`), or end it first (`gptkata interview submit`)."
        )
    files = {name: text.encode() for name, text in rules_of(plan).files(plan).items()}
    home = places.home_for(given)
    folder = places.fresh_folder(home, given is not None, plan.round, clock())
    for name, content in files.items():
        write_new(folder / name, content)
    interview = Interview.create(folder, plan, files, home, places.practice_workspace(home), clock)
    register.note(interview, started_from=str(Path.cwd()))
    return interview


def _parts_by_file(interview: Interview) -> dict[str, str]:
    own = {file: part for part, file, _ in rules_of(interview.plan).budgets(interview.plan)}
    return own | {kata.file: kata.id for kata in interview.ending}


def parts_named(interview: Interview, names: tuple[str, ...]) -> list[str]:
    """The ids of the round's parts that a user named."""
    parts = _parts_by_file(interview)
    files = [Path(name).name if Path(name).name in parts else find_kata(name).file for name in names]
    if strangers := [file for file in files if file not in parts]:
        raise UsageProblem(f"{strangers[0]} is not part of this interview, which has {', '.join(parts)}.")
    return [parts[file] for file in files]


def _assess_now(interview: Interview, names: tuple[str, ...], grade: Grade) -> tuple[float, Assessment]:
    if interview.plan.round == "oral":
        raise UsageProblem("An oral round has no checks or hints. `gptkata interview submit` marks your answers.")
    only = parts_named(interview, names)
    now = snapshots.take(interview)
    is_ending_only = bool(interview.ending) and set(only) == {ending.STEP}
    assessment = Assessment() if is_ending_only else rules_of(interview.plan).assess(interview, now, grade, only)
    if interview.ending and (not only or ending.STEP in only):
        assessment = ending.add_to(assessment, interview, grade)
    return now, assessment


def check(interview: Interview, names: tuple[str, ...] = (), grade: Grade = warm.grade) -> list[Verdict]:
    """The diagnoses are kept for the debrief."""
    now, assessment = _assess_now(interview, names, grade)
    statuses = {verdict.id: verdict.status for verdict in assessment.verdicts}
    interview.add("check", {"statuses": statuses, "findings": list(map(asdict, assessment.findings))}, now)
    first = assessment.verdicts[0]
    is_debugged = interview.plan.round == "debug" and first.id != ending.STEP and first.status == "pass"
    if is_debugged and interview.is_open:
        ending.hand_out(interview)
        if ending.is_untouched(interview):
            return [replace(first, remark=ending.CUE)]
    return assessment.verdicts


def last_statuses(interview: Interview) -> dict[str, str]:
    return {part: status for event in interview.events("check") for part, status in event.details["statuses"].items()}


def hint(
    interview: Interview, names: tuple[str, ...] = (), level: int | None = None, grade: Grade = warm.grade
) -> tuple[Hint, int]:
    """A hint for the code as it is now, and how many hints that adds to the bill. One seen before is free."""
    now, assessment = _assess_now(interview, names, grade)
    if not assessment.ladders:
        raise UsageProblem("No hint would help here, so none was charged. `gptkata check` says where you stand.")
    part, ladder = next(iter(assessment.ladders.items()))
    is_free = any(kata.id == part for kata in interview.ending)
    kind = "free hint" if is_free else "hint"
    with interview.locked():
        given = [event.details for event in interview.events(kind)]
        reached = sum(each["part"] == part and each["topic"] == ladder.topic for each in given)
        level = min(level or reached + 1, len(ladder.hints))
        for _ in range(reached, level):
            interview.add(kind, {"part": part, "topic": ladder.topic}, now)
    charged = max(level - reached, 0) if now <= interview.deadline and not is_free else 0
    return Hint(ladder.topic, ladder.hints[:level], len(ladder.hints), is_remembered=True), charged


def reset(interview: Interview, name: str | None) -> str:
    """Bring back deleted files, or else put one back as it was handed out. Returns what was done."""
    snapshots.take(interview)
    parts = parts_named(interview, (name,) if name else ())
    files = [file for file, part in _parts_by_file(interview).items() if not parts or part in parts]
    latest = interview.files_at()
    if restored := [file for file in files if write_new(interview.folder / file, latest[file])]:
        return f"{', '.join(restored)}: the last version on record is back."
    if len(files) > 1:
        raise UsageProblem(f"Name the file to start again, such as `gptkata reset {files[0]}`.")
    path = interview.folder / files[0]
    backup = interview.folder / STATE_FOLDER / "backups" / f"{path.stem}-{time.time_ns()}{path.suffix}"
    backup.parent.mkdir(exist_ok=True)
    backup.write_bytes(path.read_bytes())
    path.write_bytes(interview.files_at(interview.started)[path.name])
    return f"{path.name} is as it was handed out. Your work is in {backup}"
