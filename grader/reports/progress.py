"""Progress and lessons as text for a terminal."""

import re
import textwrap

from gptkata.grader.reports.terminal import as_text, mark, style, width, wrap
from gptkata.grader.results.progress import Hint, RecurringMistake, Standing

WORDS = {"pass": "passed", "fail": "failing", "error": "error", "todo": "to do", "stale": "edited"}


def _row(each: Standing, name: str, is_current: bool) -> str:
    status = WORDS[each.status] if each.in_workspace else ""
    row = f"{name}  {each.difficulty:6} {each.minutes:3}  {status:7} {each.attempts or '':>5} {each.hints or '':>5}"
    return f"{'>' if is_current else ' '} {mark(each.status) if each.in_workspace else ' '} {row}"


def render_list(standings: list[Standing], current: str | None) -> str:
    """Under headings, once there is more than one group. What is not in the workspace has no mark and no status."""
    names = [each.id if each.id == each.title else f"{each.id} {each.title}" for each in standings]
    column = max(map(len, names))
    header = f"    {'exercise':{column}}  level  min  status  tries hints"
    lines, group = [style(header, dim=True)], ""
    for name, each in zip(names, standings, strict=True):
        if each.group != group and standings[0].group != standings[-1].group:
            lines.append(style(group := each.group, bold=True))
        summary = textwrap.shorten(each.summary, max(width() - len(header) - 3, 1), placeholder="…")
        row = _row(each, name.ljust(column), each.id == current)
        lines.append(f"{row}  {style(summary, dim=True)}" if len(summary) > 1 else row)
    held = [each for each in standings if each.in_workspace]
    tally = f"{sum(each.status == 'pass' for each in held)} of {len(held)} passed"
    if others := len(standings) - len(held):
        tally += f". {others} more are not in the workspace: gptkata add NAME, or a group's name"
    return "\n".join([*lines, "", wrap(tally)])


def render_mistakes(mistakes: list[RecurringMistake]) -> str:
    if not mistakes:
        return "No mistakes on record."
    lines = [f"  {each.times:3}×  {as_text(each.title)} ({', '.join(each.steps)})" for each in mistakes]
    return "\n".join([style("Your mistakes, commonest first", bold=True), *lines])


def render_hint(hint: Hint) -> str:
    *earlier, newest = [wrap(f"{level}. {text}", 2) for level, text in enumerate(hint.texts, 1)]
    heading = style(f"Hint {len(hint.texts)} of {hint.levels} for {hint.topic}", bold=True)
    return "\n".join([heading, *(style(text, dim=True) for text in earlier), newest])


def render_lesson(heading: str, markdown: str) -> str:
    text = re.sub(r"^## (.*)$", lambda match: style(match[1], bold=True, fg="yellow"), markdown.strip(), flags=re.M)
    text = re.sub(r"`([^`\n]+)`", lambda match: style(match[1], fg="cyan"), text)
    return f"{style(heading, bold=True)}\n{text}" if heading else text
