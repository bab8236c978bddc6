"""Whether a kata's folder is well formed. It runs none of the kata's code."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any
lazy import difflib

from gptkata.grader.engine.catalogue import Edits, apply_edits
from gptkata.grader.engine.kata import DIFFICULTIES, Kata, core_track, read_toml
from gptkata.grader.results import UsageProblem

Kind = tuple[str, Callable[[Any], object]]  # as an error describes it, and its test


def _list_of(test: Callable[[Any], object]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(map(test, value))


def _table_of(test: Callable[[Any], object]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, dict) and all(map(test, value.values()))


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _are_edits(value: Any) -> bool:
    are_strings = _list_of(lambda text: isinstance(text, str))
    return bool(value) and _list_of(lambda edit: are_strings(edit) and len(edit) == 2)(value)


def _is_pattern(value: Any) -> bool:
    try:
        return _is_text(value) and bool(re.compile(value))
    except re.error:
        return False


_TEXT: Kind = ("text in quotes", _is_text)
_TEXTS: Kind = ("a list of texts", _list_of(_is_text))
_FLAG: Kind = ("true or false", lambda value: isinstance(value, bool))
_PATTERN: Kind = ("a regular expression", _is_pattern)
_SIZES: Kind = ("a table of lists of numbers", _table_of(lambda pool: pool and _list_of(_is_number)(pool)))

# A key that ends in ? may be left out.
_ABOUT: dict[str, Kind] = {
    "summary": _TEXT,
    "minutes": ("a whole number above 0", lambda value: type(value) is int and value > 0),
    "group": _TEXT,
    "difficulty": (f"one of {', '.join(DIFFICULTIES)}", lambda value: value in DIFFICULTIES),
    "forbidden?": _TEXTS,
    "uses?": ("a list of core steps' file names", _list_of(lambda name: name in [k.file for k in core_track()])),
    "conventions?": ("a table of lists of [old, new] pairs", _table_of(_are_edits)),
    "pairs?": ("a whole number", lambda value: type(value) is int and value >= 0),
}
_MISTAKE: dict[str, Kind] = {
    "title": _TEXT,
    "why": _TEXT,
    "hint": _TEXT,
    "edits": ("a list of [old, new] pairs", _are_edits),
    "also?": ("a list of lists of [old, new] pairs", _list_of(_are_edits)),
    "family?": _TEXT,
    "crash?": _PATTERN,
    "error?": _PATTERN,
}
_QUESTIONS: dict[str, dict[str, Kind]] = {
    "number": {"ask": _TEXT, "answer": _TEXT, "why": _TEXT, "sizes?": _SIZES, "exact?": _FLAG, "percent?": _FLAG},
    "shape": {"ask": _TEXT, "answer": _TEXTS, "why": _TEXT, "sizes?": _SIZES},
    "choice": {"ask": _TEXT, "answer": _TEXT, "others": _TEXTS, "why": _TEXT},
    "symptom": {"ask": _TEXT, "answer": _TEXT, "others": _TEXTS, "why": _TEXT},
    "open": {"ask": _TEXT, "points": _TEXTS},
}
_TABLE: Kind = ("a table", lambda value: isinstance(value, dict))


def _table_faults(table: Any, keys: Mapping[str, Kind]) -> Iterator[str]:
    if not isinstance(table, dict):
        yield "it must be a table."
        return
    kinds = {key.removesuffix("?"): kind for key, kind in keys.items()}
    for key, value in table.items():
        if key not in kinds:
            close = difflib.get_close_matches(key, kinds, n=1)
            advice = f"Did you mean {close[0]!r}?" if close else f"The keys are {', '.join(kinds)}."
            yield f"there is no key called {key!r}. {advice}"
        elif not kinds[key][1](value):
            yield f"{key} must be {kinds[key][0]}, not {value!r:.60}."
    yield from (f"{key} is missing." for key in keys if not key.endswith("?") and key not in table)


def _require(table: Any, keys: Mapping[str, Kind], path: Path, name: str = "") -> None:
    if fault := next(_table_faults(table, keys), None):
        raise UsageProblem(f"{path}{f', in [{name}]' * bool(name)}: {fault}")


def text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise UsageProblem(f"{path} is missing. Every exercise needs one.") from None
    except UnicodeDecodeError:
        raise UsageProblem(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise UsageProblem(f"{path} can't be read: {error.strerror}.") from None


def _toml(path: Path) -> dict[str, Any]:
    text_of(path)
    try:
        return read_toml(path)
    except (ValueError, RecursionError) as error:
        raise UsageProblem(f"{path} is not valid TOML: {error}.") from None


def _python(path: Path) -> str:
    source = text_of(path)
    try:
        ast.parse(source)
    except SyntaxError as error:
        raise UsageProblem(f"{path}, line {error.lineno or 1}: {type(error).__name__}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise UsageProblem(f"Python can't read {path}: {error}") from None
    return source


def _require_applies(edits: Edits, kata: Kata, path: Path, name: str) -> None:
    try:
        ast.parse(apply_edits(text_of(kata.solution), edits))
    except ValueError as error:
        raise UsageProblem(f"{path}, in [{name}]: an edit does not apply to {kata.solution.name}: {error}.") from None
    except SyntaxError as error:
        cause = f"{error.msg}, in line {error.lineno}"
        raise UsageProblem(f"{path}, in [{name}]: once edited, {kata.solution.name} is not Python: {cause}.") from None


def require_well_formed(kata: Kata) -> None:
    """Raises a UsageProblem that names the first file at fault."""
    about, mistakes, hints, questions = (
        kata.folder / f"{name}.toml" for name in ("kata", "mistakes", "hints", "questions")
    )
    _require(_toml(about), _ABOUT, about)
    for path in (kata.stub, kata.solution, kata.folder / "checks.py", *kata.folder.glob("probes.py")):
        _python(path)
    if not kata.parts():
        raise UsageProblem(f"{kata.stub} defines no function or class to fill in.")
    names = kata.check_names()
    if not names or not all(names) or len(set(names)) < len(names):
        raise UsageProblem(f"{kata.folder / 'checks.py'} needs `@check()` functions, each with its own docstring.")
    text_of(kata.folder / "lesson.md")

    for name, edits in kata.about.get("conventions", {}).items():
        _require_applies(edits, kata, about, f"conventions.{name}")
    for name, entry in _toml(mistakes).items():
        _require(entry, _MISTAKE, mistakes, name)
        for edits in (entry["edits"], *entry.get("also", [])):
            _require_applies(edits, kata, mistakes, name)
    for name, entry in _toml(hints).items():
        _require(entry, {"hints": _TEXTS}, hints, name)
    sections = _toml(questions)
    _require(sections, {f"{section}?": _TABLE for section in _QUESTIONS}, questions)
    for section, entries in sections.items():
        for name, entry in entries.items():
            _require(entry, _QUESTIONS[section], questions, f"{section}.{name}")
