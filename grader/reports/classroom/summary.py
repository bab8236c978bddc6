"""What `gptkata grade` prints at its end."""

import statistics
import textwrap

from gptkata.grader.reports.classroom.tables import points
from gptkata.grader.reports.terminal import as_text, style, wrap
from gptkata.grader.results.classroom import ClassResult

_MISTAKES_SHOWN = 3
_FLAGS_SHOWN = 10
_LONGEST_FLAG = 220


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _mistakes(result: ClassResult) -> list[str]:
    commonest = result.commonest_mistakes()[:_MISTAKES_SHOWN]
    lines = [wrap(f"{len(each.marks)} of {len(result.graded)}, {each.exercise}: {each.title}", 2) for each in commonest]
    return ["", style("Commonest mistakes", bold=True), *lines] if lines else []


def _attention(result: ClassResult) -> list[str]:
    attention = result.attention
    if not attention:
        return ["", "Nothing needs attention."]
    lines = ["", style(f"Needs attention: {len(attention):,}", bold=True, fg="yellow")]
    for mark, flag in attention[:_FLAGS_SHOWN]:
        who = f"{mark.student.label}{', no score' * (mark.score is None)}: " if mark else ""
        lines.append("  - " + wrap(textwrap.shorten(who + flag.text, _LONGEST_FLAG), 4).lstrip())
    if len(attention) > _FLAGS_SHOWN:
        lines.append(f"  and {len(attention) - _FLAGS_SHOWN:,} more, in attention.csv")
    return lines


def render(result: ClassResult, recalled: int, files: dict[str, str]) -> str:
    """`files` says what each one that was written is for."""
    scores = [mark.score for mark in result.marks if mark.score is not None]
    graded = f"{len(scores):,} of {_counted(len(result.marks), 'submission')} graded"
    lines = [
        style(as_text(f"{result.title}: {graded}"), bold=True) + f" ({recalled:,} unchanged)" * bool(recalled),
        f"  read as {result.layout}; seed {result.seed}; gptkata {result.kit_version}",
    ]
    if scores:
        spread = f"from {points(min(scores))} to {points(max(scores))}"
        lines.append(f"  median {points(statistics.median(scores))} of {points(result.max_score)}, {spread}")
    widest = max(map(len, files))
    listing = [f"  {as_text(name):{widest}}  {style(as_text(purpose), dim=True)}" for name, purpose in files.items()]
    return "\n".join([*lines, *_mistakes(result), *_attention(result), "", *listing])
