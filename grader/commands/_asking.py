"""Asking one question at the terminal, for `quiz`, `review` and the oral round."""

import re
import sys
from contextlib import suppress
from pathlib import Path

import click

from gptkata.grader.commands._options import warn
from gptkata.grader.modes.interview import oral
from gptkata.grader.modes.interview.oral import Question, Reply
from gptkata.grader.reports.terminal import as_text, mark, style, wrap
from gptkata.grader.results import UsageProblem

_GIVING_UP = {"skip", "pass", "?", "idk", "no idea", "don't know", "i don't know"}
_HOW_TO_ANSWER = {
    "number": "Type one number, such as 12,345, 1.2M, 3.4e5 or 56%, or exact arithmetic, such as ln(7).",
    "shape": "Type the axes in order, as numbers or the question's letters, such as (2, 3, 4).",
    "choice": "Type the letter of one choice.",
}


def read_line(prompt: str) -> str | None:
    """None at the end of input."""
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  # importing it makes the arrow keys work in input()
    try:
        line = input(prompt)
    except EOFError:
        click.echo()
        return None
    except UnicodeDecodeError:
        line = "\N{REPLACEMENT CHARACTER}"
    if not sys.stdin.isatty():  # nothing has echoed it
        click.echo(as_text(line))
    return as_text(line).strip()


def _ask_marked(question: Question) -> Reply | None:
    while (typed := read_line("> ")) is not None:
        verdict = False if typed.lower() in _GIVING_UP else oral.is_right(question, typed)
        if verdict is None:
            click.echo(wrap(f"I can't mark that. {_HOW_TO_ANSWER[question.kind]} `skip` shows the answer.", 2))
            continue
        click.echo(f"  {mark('pass' if verdict else 'fail')} {'Right' if verdict else 'The answer'}: {question.answer}")
        click.echo(wrap(question.explanation, 4))
        return Reply(question.id, typed, float(verdict), self_marked=False)
    return None


def _points_covered(typed: str, total: int) -> int | None:
    words = typed.lower().replace(",", " ").replace(" and ", " ")
    if words in ("all", "a", "none", "n", "0"):
        return total if words.startswith("a") else 0
    words = re.sub(r"\b(\d) ?- ?(\d)\b", lambda ends: " ".join(map(str, range(int(ends[1]), int(ends[2]) + 1))), words)
    named = set("".join(words.split()))
    return len(named) if named and named <= {str(number) for number in range(1, total + 1)} else None


def _ask_open(question: Question) -> Reply | None:
    click.echo(style(wrap("Answer aloud and press Enter, or type your answer on one line."), dim=True))
    if (typed := read_line("> ")) is None:
        return None
    click.echo("  A good answer covers:")
    for number, point in enumerate(question.points, 1):
        click.echo(f"  {number}. {wrap(point, 5).lstrip()}")
    covered = 0 if typed.lower() in _GIVING_UP else None
    while covered is None:
        if (claim := read_line("Which points did you make? (such as 1 3, all, or none) > ")) is None:
            return None
        covered = _points_covered(claim, len(question.points))
    click.echo(f"  Self-marked: {covered} of {len(question.points)} points.")
    return Reply(question.id, typed, covered / len(question.points), self_marked=True)


def ask(question: Question, number: int, total: int) -> Reply | None:
    """Ask until the answer can be marked, then show the right one. None at the end of input."""
    click.echo(f"\n{style(f'Question {number} of {total}', bold=True)}\n{wrap(question.text)}")
    return _ask_open(question) if question.kind == "open" else _ask_marked(question)


def remember(folder: Path, question: Question, reply: Reply) -> bool:
    """Note a reply for review. A record that can't be written does not stop the questions."""
    try:
        oral.record(folder, question, reply)
    except UsageProblem as problem:
        warn(f"This answer was not recorded. {problem}")
        return False
    return True


def tally(replies: list[Reply]) -> list[str]:
    """What the kit marked and what the learner did are never added together."""
    marked = [reply.score for reply in replies if not reply.self_marked]
    own = [reply.score for reply in replies if reply.self_marked]
    lines = [f"Marked automatically: {sum(marked):g} of {len(marked)} right"] if marked else []
    return lines + ([f"Self-marked: {round(sum(own), 1):g} of {len(own)}"] if own else [])
