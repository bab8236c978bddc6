"""Progress and lessons as text for a terminal."""

import re

from gptkata.grader.reports.terminal import as_text, mark, style, width, wrap
from gptkata.grader.results.progress import Hint, RecurringMistake, Standing

WORDS = {"pass": "passed", "fail": "failing", "error": "error", "todo": "to do", "stale": "edited"}


def render_list(standings: list[Standing], current: str | None) -> str:
    names = [each.id if each.id == each.title else f"{each.id} {each.title}" for each in standings]
    column = max(map(len, names))
    lines = [style(f"    {'step':{column}}  status   tries hints  min", dim=True)]
    for name, each in zip(names, standings, strict=True):
        row = (
            f"{name:{column}}  {WORDS[each.status]:7}  {each.attempts or '':>5} {each.hints or '':>5}  {each.minutes:3}"
        )
        summary = each.summary if len(row) + len(each.summary) + 7 <= width() else ""
        lines.append(f"{'>' if each.id == current else ' '} {mark(each.status)} {row}  {style(summary, dim=True)}")
    passed = sum(each.status == "pass" for each in standings)
    return "\n".join([*lines, f"\n{passed} of {len(standings)} passed"])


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
