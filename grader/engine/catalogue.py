"""The catalogue of mistakes: each is a small edit to a solution, with its explanation."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from gptkata.grader.engine.kata import KATAS, Kata, read_toml

Edits = Sequence[Sequence[str]]  # (old, new) pairs


@dataclass(frozen=True, eq=False)
class Mistake:
    id: str
    title: str
    why: str  # cause and consequence, without the code that fixes it
    hint: str  # a question that leads to the place
    edits: Edits
    also: Sequence[Edits] = field(default_factory=list)  # forms of it that behave differently
    family: str = ""  # two mistakes of one family are never named together
    crash: str = ""  # a pattern for the error that it causes, on the inputs where the edited solution crashes too
    error: str = ""  # a pattern for an error that has no other cause

    @property
    def forms(self) -> list[Edits]:
        return [self.edits, *self.also]


def apply_edits(source: str, edits: Edits) -> str:
    for old, new in edits:
        if source.count(old) != 1:
            raise ValueError(f"{old!r} must occur exactly once in the text to edit")
        source = source.replace(old, new)
    return source


@cache
def _common_entries() -> dict[str, dict[str, Any]]:
    return read_toml(KATAS / "common.toml")


@cache
def mistakes_of(kata: Kata) -> dict[str, Mistake]:
    """The mistakes whose edits apply to this kata's solution."""
    entries = read_toml(kata.folder / "mistakes.toml") | _common_entries().get(kata.id, {})
    return {name: Mistake(name, **entry) for name, entry in entries.items()}


@cache
def nameable_in(kata: Kata) -> dict[str, Mistake]:
    """The kata's own mistakes, then the slips that can be made in any kata. The first to fit an error names it."""
    common = {name: Mistake(name, **entry) for group in _common_entries().values() for name, entry in group.items()}
    own = mistakes_of(kata)
    return own | {name: mistake for name, mistake in common.items() if name not in own}
