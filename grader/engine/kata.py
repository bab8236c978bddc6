"""Finding katas and reading their descriptions."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any
lazy import ast
lazy import difflib
lazy import tomllib

from gptkata.grader.results import UsageProblem

KIT = Path(__file__).resolve().parents[2]
KATAS = KIT / "grader" / "katas"
GROUPS = ["Core", "By hand", "Tokens", "Attention", "Architecture", "Training", "Inference", "Arithmetic"]
DIFFICULTIES = ["easy", "medium", "hard"]
EVERYTHING = "all"
_private: list[Kata] = []


def read_toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))


@dataclass(frozen=True)
class Kata:
    """A folder under grader/katas, with a stub and a solution of the same name. A private kata holds its own."""

    folder: Path

    @cached_property
    def module(self) -> str:
        return self.folder.name

    @cached_property
    def number(self) -> int | None:
        """Its place in the core track, if it is part of it."""
        match = re.match(r"step(\d+)_", self.module)
        return int(match[1]) if match else None

    @property
    def id(self) -> str:
        return f"step{self.number}" if self.number else self.module

    @property
    def title(self) -> str:
        return self.module.removeprefix(f"{self.id}_")

    @property
    def file(self) -> str:
        return f"{self.module}.py"

    @property
    def names(self) -> list[str]:
        """Everything that a user may call it."""
        return [self.id, self.title, self.module, *([str(self.number)] if self.number else [])]

    @property
    def is_private(self) -> bool:
        return self.folder.parent != KATAS

    @property
    def stub(self) -> Path:
        return self.folder / "stub.py" if self.is_private else KIT / "exercises" / self.file

    @property
    def solution(self) -> Path:
        return self.folder / "solution.py" if self.is_private else KIT / "solutions" / self.file

    @cached_property
    def about(self) -> dict[str, Any]:
        """The contents of kata.toml."""
        return read_toml(self.folder / "kata.toml")

    def builds_on(self, other: Kata) -> bool:
        """Whether `other` is an earlier step, which the kit may lend in place of the learner's."""
        return other.number is not None and (self.number is None or other.number < self.number)

    def parts(self) -> list[str]:
        """The functions and classes that the stub asks for."""
        return [node.name for node in ast.parse(self.stub.read_bytes()).body if hasattr(node, "name")]

    def check_names(self) -> list[str]:
        """The checks' lines in a report, read from the source because importing it would load torch."""
        return [
            (ast.get_docstring(node) or "").partition("\n")[0]
            for node in ast.parse((self.folder / "checks.py").read_bytes()).body
            if isinstance(node, ast.FunctionDef)
            and any(ast.unparse(d).startswith("check") for d in node.decorator_list)
        ]


def katas_under(folder: Path) -> list[Kata]:
    return [Kata(folder / name) for name in sorted(os.listdir(folder)) if os.path.isfile(f"{folder}/{name}/kata.toml")]


def use_private_katas(folder: Path | None, only: str | None = None) -> None:
    """From now on this process also knows an instructor's own katas, and imports their checks like the kit's."""
    from gptkata.grader import katas

    katas.__path__[1:] = [str(folder)] if folder else []
    _private[:] = [kata for kata in katas_under(folder) if only in (None, kata.module)] if folder else []
    all_katas.cache_clear()
    katas_by_module.cache_clear()


@cache
def all_katas() -> list[Kata]:
    katas = katas_under(KATAS) + _private
    return sorted(katas, key=lambda kata: (kata.number is None, kata.number, kata.module))


def core_track() -> list[Kata]:
    return [kata for kata in all_katas() if kata.number]


@cache
def katas_by_module() -> dict[str, Kata]:
    return {kata.module: kata for kata in all_katas()}


def in_teaching_order(katas: Iterable[Kata]) -> list[Kata]:
    """The core track, then group by group with the easiest first. Unlike `all_katas`, it reads their descriptions."""

    def place(kata: Kata) -> tuple[int, str, int]:
        if kata.number:
            return 0, "", kata.number
        group = kata.about["group"]
        return [*GROUPS, group].index(group), group, DIFFICULTIES.index(kata.about["difficulty"])

    return sorted(katas, key=place)


def spelled(name: str) -> str:
    """Names are matched whatever their case, and with hyphens or spaces for underscores."""
    return re.sub(r"[- ]", "_", name.lower())


def _by_name() -> dict[str, Kata]:
    return {alias: kata for kata in all_katas() for alias in kata.names}


def _unknown(name: str, wanted: str, known: list[str], kind: str) -> UsageProblem:
    with_that_word = [other for other in known if wanted in other.split("_") and not other.startswith("step")]
    close = with_that_word or difflib.get_close_matches(wanted, known, n=1)
    if close and not re.fullmatch(r"(step)?\d+", wanted):
        return UsageProblem(f"There is no {kind} called {name!r}. Did you mean {' or '.join(map(repr, close))}?")
    return UsageProblem(f"There is no {kind} called {name!r}. `gptkata list` shows them all.")


def _stem(name: str) -> str:
    return spelled(os.path.basename(name)).removesuffix(".py")


def is_group(name: str) -> bool:
    """Whether it can only mean several katas. `attention` is also a step's name, so it does not count."""
    return spelled(name) in (EVERYTHING, *map(spelled, GROUPS)) and spelled(name) not in _by_name()


def find_kata(name: str) -> Kata:
    """Look up `step3`, `3`, `attention`, `rope` or a path to the file."""
    wanted, by_name = _stem(name), _by_name()
    if wanted in by_name:
        return by_name[wanted]
    if wanted != EVERYTHING and is_group(wanted):
        members = ", ".join(kata.id for kata in katas_named([name]))
        raise UsageProblem(f"{name!r} is a group. Name one of its exercises: {members}.")
    raise _unknown(name, wanted, list(by_name), "step")


def katas_named(names: Iterable[str]) -> list[Kata]:
    """Each name is a kata's, a group's, or `all`. Here `attention` is the group, since `step3` has other names."""
    everything = in_teaching_order(all_katas())
    meanings = {alias: [kata] for alias, kata in _by_name().items()} | {EVERYTHING: everything}
    for group in dict.fromkeys(kata.about["group"] for kata in everything):
        meanings[spelled(group)] = [kata for kata in everything if kata.about["group"] == group]
    chosen = []
    for name in filter(None, (part.strip() for listed in names for part in listed.split(","))):
        if _stem(name) not in meanings:
            raise _unknown(name, _stem(name), list(meanings), "exercise or group")
        chosen += meanings[_stem(name)]
    return list(dict.fromkeys(chosen))
