"""Lessons, hints and solutions."""

from pathlib import Path
lazy import ast
lazy import difflib

from gptkata.grader.engine.catalogue import nameable_in
from gptkata.grader.engine.kata import Kata, read_toml
from gptkata.grader.modes.practice.progress import Progress
from gptkata.grader.results.progress import Hint


def lesson(kata: Kata) -> str:
    return (kata.folder / "lesson.md").read_text(encoding="utf-8")


def ladder(kata: Kata, stuck_on: str, mistakes: list[str]) -> tuple[str, list[str]]:
    """A topic and its three hints. A diagnosed mistake gets its own question, then the help for where it lies."""
    parts = read_toml(kata.folder / "hints.toml")
    part = stuck_on if stuck_on in parts else next(iter(parts))
    hints: list[str] = parts[part]["hints"]
    known = nameable_in(kata) if mistakes else {}
    if mistake := next((known[name] for name in mistakes if name in known), None):
        return f"{part}: {mistake.title}", [mistake.hint, *hints[1:]]
    return part, hints


def next_hint(folder: Path, kata: Kata, level: int | None = None) -> Hint:
    """One level further than last time on this topic. A new mistake starts again at the first."""
    progress = Progress(folder)
    last = progress.last_check(kata)
    topic, hints = ladder(kata, last.get("stuck_on", ""), list(last.get("mistakes", {})))
    given = [event.details for event in progress.history.events("hint") if event.kata == kata.id]
    reached = max((details["level"] for details in given if details["topic"] == topic), default=0)
    level = min(level or reached + 1, len(hints))
    if level > reached:
        progress.history.add("hint", {kata.id: {"topic": topic, "level": level}})
    return Hint(topic, hints[:level], len(hints), progress.history.is_kept)


def diff_against_solution(folder: Path, kata: Kata) -> str:
    """Docstrings are left out of both, since the stub's would drown the differences that matter."""
    path = folder / kata.file
    yours = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
    before, after = _without_docstrings(yours), _without_docstrings(kata.solution.read_text(encoding="utf-8"))
    return "\n".join(difflib.unified_diff(before, after, f"your {kata.file}", "the reference", lineterm=""))


def _without_docstrings(source: str) -> list[str]:
    lines = source.split("\n")
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError, ValueError, RecursionError, MemoryError:
        nodes = []
    strings = [node for node in nodes if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)]
    dropped = {number for node in strings for number in range(node.lineno, (node.end_lineno or 0) + 1)}
    return [line for number, line in enumerate(lines, 1) if number not in dropped and line.strip()]
