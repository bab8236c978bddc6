"""What `review` shows and asks."""

import os
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import click

from gptkata.grader.commands._asking import ask, read_line
from gptkata.grader.engine.request import fresh_seed
from gptkata.grader.modes.interview import oral
from gptkata.grader.modes.interview.oral import bank
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.modes.review import schedule
from gptkata.grader.modes.review.drills import Drill
from gptkata.grader.modes.review.schedule import Item
from gptkata.grader.reports.terminal import as_text, mark, style, wrap
from gptkata.grader.results import StepResult

_DRILL_PROMPT = "Enter checks it. [h]int, [a]nswer, [l]ater > "


def _when(item: Item, now: float) -> str:
    if item.waits:
        return f"once {item.step} passes"
    return "now" if item.is_due(now) else f"{datetime.fromtimestamp(item.due):%a %d %b %Y, %H:%M}"


def render_schedule(items: list[Item], now: float) -> str:
    """A drill is listed by its step alone, since its name is its answer."""
    names = [f"question {item.id}" if item.kind == "question" else f"drill    {item.step}" for item in items]
    column = max([42, *map(len, names)])
    return "\n".join(f"  {name:{column}} {_when(item, now)}" for name, item in zip(names, items, strict=True))


def outlook(items: list[Item], now: float) -> str:
    if not items:
        return "There is nothing to review yet. Missed questions, and mistakes that a check names, come back here."
    due = sum(item.is_due(now) for item in items)
    coming = next((item for item in items if not item.waits), None)
    lines = [f"{due} still due. `gptkata review` carries on." if due else "Nothing is due."]
    if coming and not due:
        lines[0] += f" The next review is on {_when(coming, now)}."
    if steps := sorted({item.step for item in items if item.waits}):
        lines.append(
            f"Drills on {', '.join(steps)} wait until your own answer passes, because they show most of the solution. "
            "`gptkata review --all` takes them now."
        )
    return "\n".join(lines)


def _show_symptom(step: StepResult) -> None:
    """The first check that fails. Its message is held back when it would name the bug."""
    check = next(check for check in step.checks if check.status not in ("pass", "skip"))
    click.echo(f"  {mark(check.status)} Not yet. This check does not pass:\n{wrap(check.name, 6)}")
    if not check.mistakes:
        click.echo(wrap(check.message, 6))


def _run_drill(drill: Drill, grade: Grade) -> bool:
    """False at the end of input."""
    click.echo(wrap("This file has one bug, of a kind that you have met before. Fix it in your editor:"))
    click.echo(f"  {as_text(os.path.relpath(drill.path))}")
    explanation = wrap(drill.mistake.why, 4)
    while (typed := read_line(_DRILL_PROMPT)) is not None:
        choice = typed.lower()
        if choice in ("l", "later", "skip"):
            return True
        if choice in ("h", "hint"):
            click.echo(wrap(drill.hint(), 2))
        elif choice in ("a", "answer"):
            click.echo("\n".join([explanation, *(f"    {line}" for line in drill.give_up())]))
            return True
        elif choice not in ("", "c", "check"):
            click.echo("  Press Enter alone, or type h, a or l.")
        elif drill.restore_if_missing():
            click.echo("  The file was missing, so it has been written afresh, with the bug in it.")
        elif (step := drill.check(grade)).status == "pass":
            click.echo(f"  {mark('pass')} Fixed.\n{explanation}")
            return True
        else:
            _show_symptom(step)
    return False


def run(folder: Path, chosen: list[Item], clock: Callable[[], float], grade: Grade) -> None:
    """Each result is recorded as it comes, so stopping halfway loses nothing."""
    for number, item in enumerate(chosen, 1):
        if item.kind == "question":
            question = bank.build(item.id, fresh_seed())
            if reply := ask(question, number, len(chosen)):
                oral.record(folder, question, reply, clock, in_review=True)
            carries_on = reply is not None
        else:
            click.echo(style(f"\nDrill {number} of {len(chosen)}", bold=True))
            carries_on = _run_drill(Drill(folder, item.id, clock), grade)
        if not carries_on:
            click.echo("The input ended. Your answers and edits so far are kept.")
            break
    click.echo("\n" * bool(chosen) + wrap(outlook(schedule.items(folder), clock())))
