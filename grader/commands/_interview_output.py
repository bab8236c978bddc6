"""What the interview commands print, as text or JSON."""

import os
import shlex
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from gptkata.grader.commands._options import print_json, warn
from gptkata.grader.modes.interview import finishing, running, snapshots
from gptkata.grader.modes.interview.record import Interview
from gptkata.grader.modes.interview.rounds import HINT_COST, MAX_SCORE, rules_of
from gptkata.grader.reports.as_json import SCHEMA
from gptkata.grader.reports.interview import render_clock, render_debrief
from gptkata.grader.reports.progress import render_hint
from gptkata.grader.reports.terminal import as_text, mark, style, wrap
from gptkata.grader.results.progress import Hint
lazy from gptkata.grader.reports import interview_html

DEBRIEF_PAGE = "debrief.html"


def shown(path: Path) -> str:
    """The shorter of the absolute and the relative path, ready to paste into a shell."""
    return as_text(shlex.quote(min(str(path), os.path.relpath(path), key=len)))


def status_as_json(interview: Interview) -> dict[str, Any]:
    plan, left, is_open = interview.plan, interview.seconds_left, interview.is_open
    return {
        "schema": SCHEMA,
        "state": "submitted" if not is_open else "running" if left >= 0 else "overtime",
        "round": plan.round,
        "seed": plan.seed,
        "folder": str(interview.folder),
        "files": interview.files,
        "steps": plan.steps,
        "task": rules_of(plan).task(plan),
        "minutes": plan.minutes,
        "started": interview.started,
        "deadline": interview.deadline,
        "deadline_iso": datetime.fromtimestamp(interview.deadline).astimezone().isoformat(),
        "seconds_left": round(max(left, 0), 3) if is_open else 0,
        "hints": len(interview.events("hint")),
        "last_check": running.last_statuses(interview),
        "max_score": MAX_SCORE,
    }


def render_status(interview: Interview, with_task: bool = False) -> str:
    return f"{render_overview(interview, with_task)}\n{render_clock(interview.seconds_left)}"


def render_overview(interview: Interview, with_task: bool) -> str:
    plan, rules, statuses = interview.plan, rules_of(interview.plan), running.last_statuses(interview)
    lines = [f"{style(plan.title, bold=True)}, seed {plan.seed}"]
    if interview.seconds_left < 0:
        lines.append(wrap("The score is for your work as it stood at the deadline. Later work is shown apart."))
    elif with_task:
        lines.append(wrap(rules.task(plan)))
    lines.append(f"Folder: {as_text(str(interview.folder))}")
    column = max(22, *map(len, interview.files))
    for part, file, share in rules.budgets(plan):
        lines.append(f"  {mark(statuses.get(part, 'todo'))} {file:{column}} {round(share * plan.minutes, 1):g} min")
    for kata in interview.ending:
        lines.append(f"  {mark(statuses.get(kata.id, 'todo'))} {kata.file:{column}} not scored")
    if hints := len(interview.events("hint")):
        lines.append(f"Hints taken: {hints}")
    return "\n".join(lines + [wrap(f"{note} `gptkata reset` puts it back.") for note in snapshots.missing(interview)])


def render_charged_hint(hint: Hint, charged: int) -> str:
    cost = f"That cost {charged * HINT_COST} points." if charged else "That took nothing off the score."
    return f"{render_hint(hint)}\n  {cost}"


def present_debrief(interview: Interview, as_json: bool = False) -> None:
    debrief, page = finishing.stored_debrief(interview), interview.folder / DEBRIEF_PAGE
    written = True
    try:
        page.write_text(interview_html.render_debrief(debrief), encoding="utf-8")
    except OSError as error:
        written = False
        warn(f"{shown(page)} could not be written: {error.strerror}.")
    if as_json:
        report = str(page) if written else None
        print_json(status_as_json(interview) | asdict(debrief) | {"report": report})
    else:
        click.echo(render_debrief(debrief) + f"\n\nAs a page: {shown(page)}" * written)
