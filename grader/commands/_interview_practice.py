"""What the practice commands do in an interview's folder. Once it is submitted, most work as they do in practice.

A function that returns a bool says whether it has dealt with the command.
"""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from gptkata.grader.commands._interview_output import render_charged_hint
from gptkata.grader.commands._options import print_json, warn
from gptkata.grader.engine import warm
from gptkata.grader.modes.interview import places, running, snapshots, stubs
from gptkata.grader.modes.interview.record import Interview
from gptkata.grader.modes.interview.rounds import rules_of
from gptkata.grader.reports.as_json import SCHEMA
from gptkata.grader.reports.interview import render_clock, render_verdicts
from gptkata.grader.reports.terminal import as_text, wrap
from gptkata.grader.results import UsageProblem
lazy from gptkata.grader.commands._interview_live import conduct


def _meant(folder: Path) -> Interview:
    return places.find_open(folder) or Interview(folder)


def _is_practice_now(interview: Interview, step: str | None) -> bool:
    """Whether it is over. There is then no current step, so the practice commands need one named."""
    if not interview.is_open and not step:
        raise UsageProblem("This interview is over. Name a step, such as step3, or see `gptkata interview debrief`.")
    return not interview.is_open


def check(folder: Path, steps: tuple[str, ...], as_json: bool, cold: bool, wants_more: bool) -> list[str]:
    """Exits with the verdict, or for a build round that is over, returns its steps for an ordinary check."""
    interview = _meant(folder)
    if interview.plan.round == "build" and not interview.is_open:
        return interview.plan.steps
    if wants_more:
        raise UsageProblem("In an interview a check says only pass or fail, so it takes no --report or --debug.")
    verdicts = running.check(interview, steps, partial(warm.grade, cold=cold))
    for note in snapshots.missing(interview):
        warn(f"{note} `gptkata reset` puts it back.")
    if as_json:
        parts = [{**asdict(each), "checks": []} for each in verdicts]
        left = max(round(interview.seconds_left, 3), 0)
        print_json({"schema": SCHEMA, "seed": interview.plan.seed, "seconds_left": left, "steps": parts})
    else:
        click.echo(render_verdicts(verdicts) + f"\n{render_clock(interview.seconds_left)}" * interview.is_open)
    raise click.exceptions.Exit(0 if all(each.status == "pass" for each in verdicts) else 1)


def reset(folder: Path, step: str | None) -> None:
    click.echo(as_text(running.reset(_meant(folder), step)))


def hint(folder: Path, step: str | None, level: int | None) -> bool:
    if _is_practice_now(interview := _meant(folder), step):
        return False
    click.echo(render_charged_hint(*running.hint(interview, (step,) if step else (), level)))
    return True


def show(folder: Path, step: str | None) -> bool:
    if _is_practice_now(interview := _meant(folder), step):
        return False
    named = running.parts_named(interview, (step,) if step else ())
    specifications = [stubs.specification(kata) for kata in interview.katas if kata.id in named]
    click.echo("".join(specifications) or wrap(rules_of(interview.plan).task(interview.plan)))
    return True


def watch(folder: Path, step: str | None) -> bool:
    if _is_practice_now(interview := _meant(folder), step):
        return False
    conduct(interview)
    return True


def refuse_solution(folder: Path, step: str | None) -> None:
    if not _is_practice_now(_meant(folder), step):
        raise UsageProblem("Solutions wait for the end of the interview. `gptkata interview submit` ends it.")


def refuse_audit(folder: Path) -> None:
    if Interview(folder).is_open:
        raise UsageProblem("An audit waits for the end of the interview. `gptkata check` says pass or fail.")
