"""Results as text for a terminal. click drops the colour when piped; importing rich would cost a third of a check."""

import os
import re
import shutil
import textwrap
from typing import Any

import click

from gptkata.grader.results import CheckResult, RunResult, StepResult

MARKS = {
    "pass": ("✓", "green"),
    "fail": ("✗", "red"),
    "error": ("!", "red"),
    "todo": ("○", "yellow"),
    "stale": ("~", "yellow"),
    "skip": ("-", None),
}
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def style(text: str, **options: Any) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, **options)


def as_text(text: str) -> str:
    """Spell out control characters, so that a learner's output can't drive the terminal."""
    return _NOT_TEXT.sub(lambda match: ascii(match[0])[1:-1], text)


def mark(status: str) -> str:
    symbol, colour = MARKS[status]
    return style(symbol, fg=colour, bold=True)


def width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, 100))


def wrap(text: str, indent: int = 0) -> str:
    """Prose is wrapped. A line that starts with two spaces is code or a place in it, and is left whole."""
    margin = " " * indent
    return "\n".join(
        margin + line
        if line.startswith("  ")
        else textwrap.fill(line, width() - 1, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False)
        for line in as_text(text).splitlines()
    )


def check_line(status: str, name: str, measured: str) -> str:
    gap = " " if len(name) + len(measured) + 7 < width() else "\n    "
    return f"  {mark(status)} {name}" + (gap + style(f"({as_text(measured)})", dim=True) if measured else "")


def _check_lines(check: CheckResult, explained: set[str]) -> list[str]:
    lines = [check_line(check.status, check.name, check.measured)]
    if check.mistakes and explained.issuperset(check.mistakes):
        lines.append(wrap("Same cause as above.", 6))
    elif check.message:
        lines.append(wrap(check.message, 6))
    if check.prints:
        lines.append(style("      your code printed:", dim=True))
        lines += [f"      | {line}" for line in as_text(check.prints).splitlines()]
    explained.update(check.mistakes)
    return lines


def _uses_line(step: StepResult) -> list[str]:
    yours, kit = (", ".join(name for name, whose in step.uses.items() if whose == owner) for owner in ("yours", "kit"))
    parts = [f"your {yours}"] * bool(yours) + [f"the kit's {kit}, as yours can't be used yet"] * bool(kit)
    return [style(wrap(f"ran on {' and '.join(parts)}", 2), dim=True)] if parts else []


def render_step(step: StepResult, brief: bool = False) -> str:
    """With `brief`, a check that passed is listed only if it measured something."""
    score = {"todo": "not written yet", "error": "error"}.get(step.status) if not step.passed_checks else None
    score = score or f"{step.passed_checks} of {len(step.checks)}"
    name = step.id if step.id == step.title else f"{step.id}  {step.title}"
    lines = [f"{style(name.ljust(min(width(), 72) - len(score) - 3), bold=True)}{score} {mark(step.status)}"]
    if brief and step.status == "todo" and not step.passed_checks:
        return lines[0]
    explained: set[str] = set()
    for check in step.checks:
        if check.status != "skip" and not (brief and check.status == "pass" and not check.measured):
            lines += _check_lines(check, explained)
    if skipped := sum(check.status == "skip" for check in step.checks):
        waiting = "1 more check waits" if skipped == 1 else f"{skipped} more checks wait"
        lines.append(style(f"  - {waiting} for the above", dim=True))
    return "\n".join(lines + (_uses_line(step) if not brief or "kit" in step.uses.values() else []))


def render_to_fit(step: StepResult, spare_lines: int) -> str:
    """If the whole result would scroll its first failure off the screen, show that failure alone."""
    whole = render_step(step)
    failures = [check for check in step.checks if check.status not in ("pass", "skip")]
    if whole.count("\n") + spare_lines < shutil.get_terminal_size().lines or not failures:
        return whole
    rest = style(f"  `gptkata check {step.id}` lists every check", dim=True)
    return "\n".join([whole.partition("\n")[0], *_check_lines(failures[0], set()), rest])


def render_run(run: RunResult) -> str:
    several = len(run.steps) > 1
    parts = [render_step(step, brief=several) for step in run.steps]
    if several:
        parts.append(f"\n{sum(step.status == 'pass' for step in run.steps)} of {len(run.steps)} steps pass")
    if any(step.status in ("fail", "error") for step in run.steps):
        parts.append(style(f"  --seed {run.seed} repeats these inputs", dim=True))
    return "\n".join(parts)
