import os
from functools import partial
from pathlib import Path

import click

from gptkata.grader.commands._interview_gate import interview_folder
from gptkata.grader.commands._options import (
    WHEN_ALL_PASS,
    check_report_path,
    cold_option,
    complete_step,
    dir_option,
    json_option,
    print_json,
    report_option,
    seed_option,
    warn,
    workspace_for,
)
lazy from gptkata.grader.commands import _interview_practice
lazy from gptkata.grader.engine import warm
lazy from gptkata.grader.engine.kata import Kata, core_track, find_kata, is_group, katas_named, spelled
lazy from gptkata.grader.engine.request import Request, fresh_seed
lazy from gptkata.grader.engine.submission import Submission
lazy from gptkata.grader.modes.practice import checking
lazy from gptkata.grader.modes.practice.debugging import replay_in_foreground
lazy from gptkata.grader.modes.practice.follow_ups import katas_in
lazy from gptkata.grader.modes.practice.progress import Progress
lazy from gptkata.grader.reports import html
lazy from gptkata.grader.reports.as_json import run_as_json
lazy from gptkata.grader.reports.terminal import render_run, render_step
lazy from gptkata.grader.results import RunResult, UsageProblem


@click.command("check")
@click.argument("steps", metavar="[STEP]...", nargs=-1, shell_complete=complete_step)
@dir_option
@seed_option
@json_option
@cold_option
@report_option
@click.option("--debug", is_flag=True, help="Run the failing scenario here, for breakpoint() and pdb. Records nothing.")
def command(
    steps: tuple[str, ...],
    folder: Path | None,
    seed: int | None,
    as_json: bool,
    cold: bool,
    report: Path | None,
    debug: bool,
) -> None:
    """Check some steps, or the whole core track.

    A STEP is step3, 3, attention, a follow-up such as rope, or the path of its file. A group, or all, stands for
    those in the workspace. The exit status is 0 if all pass, 1 if one does not, 2 for a wrong call and 3 for a fault
    of the grader's own.
    """
    track = core_track()
    if interview := interview_folder(steps, folder):
        track = list(map(find_kata, _interview_practice.check(interview, steps, as_json, cold, bool(report or debug))))

    groups = tuple(filter(is_group, steps))
    steps = tuple(step for step in steps if step not in groups)
    katas = list(map(find_kata, steps))
    folder = workspace_for(steps, folder)
    katas = list(dict.fromkeys(katas + [kata for group in groups for kata in _held(group, folder)])) or track
    check_report_path(report)
    if debug and (as_json or report):
        raise click.UsageError("--debug needs the terminal, so it can't be used with --json or --report.")

    if debug:
        run = _debug(folder, katas, seed, cold)
    else:
        run = checking.check(folder, katas, seed, partial(warm.grade, cold=cold), warn)
        _present(run, folder, as_json, report)
    raise click.exceptions.Exit(0 if run.passed else 1)


def _held(group: str, folder: Path) -> list[Kata]:
    members = katas_named([group])
    if held := [kata for kata in katas_in(folder) if kata in members]:
        return held
    raise UsageProblem(f"The workspace has no exercise of that group. `gptkata add {spelled(group)}` writes them.")


def _present(run: RunResult, folder: Path, as_json: bool, report: Path | None) -> None:
    if as_json:
        print_json(run_as_json(run))
    else:
        click.echo(f"{render_run(run)}\n  next: {_next_move(run, folder)}")
    if report:
        report.write_text(html.render_run(run), encoding="utf-8")
        warn(f"Wrote {report}")


def _next_move(run: RunResult, folder: Path) -> str:
    unfinished = [step for step in run.steps if step.status != "pass"]
    if not unfinished:
        try:
            kata = Progress(folder).current()
        except UsageProblem:
            return "gptkata check"
        passed = {step.id for step in run.steps}
        if kata and kata.id not in passed:
            return f"gptkata show {kata.id}"
        # Where no progress is kept, the step that just passed still counts as unfinished.
        return "gptkata check" if kata and any(each.id not in passed for each in core_track()) else WHEN_ALL_PASS
    step = unfinished[0]
    if not find_kata(step.id).number and not (folder / step.file).exists():
        return f"gptkata add {step.id}"
    if step.status == "todo":
        return f"edit {os.path.relpath(folder / step.file)}; for the lesson, gptkata show {step.id}"
    return f"gptkata hint {step.id}" if step.status == "fail" else f"put that right, then gptkata check {step.id}"


def _debug(folder: Path, katas: list[Kata], seed: int | None, cold: bool) -> RunResult:
    seed = fresh_seed() if seed is None else seed
    run = warm.grade(Request([kata.id for kata in katas], Submission.read(folder, katas), seed, replay=True), cold)
    unfinished = [step for step in run.steps if step.status != "pass"]
    step = min(unfinished, key=lambda step: step.status == "todo", default=run.steps[-1])
    click.echo(render_step(step))
    if step.replay:
        click.echo(f"\nRunning {'the first failing' if unfinished else 'its last'} scenario here, with no limits.")
        replay_in_foreground(folder, step.replay)
    return run
