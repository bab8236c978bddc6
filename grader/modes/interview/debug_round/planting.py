"""Chooses a round's bugs by seed and plants them."""

import difflib
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from gptkata.grader.engine.catalogue import Mistake, apply_edits, mistakes_of
from gptkata.grader.engine.kata import Kata, find_kata
from gptkata.grader.modes.interview.debug_round.program import (
    assemble,
    definitions,
    presented,
    right_code,
    settings,
    solved,
)
from gptkata.grader.results import UsageProblem

MAX_BUGS = 8


@dataclass
class PlantedBug:
    id: str
    title: str
    why: str
    hint: str
    step: str
    lines: list[int]  # in the round's source; for a missing line, the one next to the gap
    text: str
    part: str  # the function or class that it is in


@dataclass
class Round:
    source: str
    bugs: list[PlantedBug]

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Round:
        """The inverse of `dataclasses.asdict`."""
        return cls(data["source"], [PlantedBug(**bug) for bug in data["bugs"]])


@dataclass(frozen=True)
class _Edited:
    mistake: Mistake
    part: str
    code: str


@cache
def plantable() -> dict[str, Kata]:
    """The ids of the mistakes that a round may hold, each with the kata in whose catalogue it is."""
    return {name: find_kata(step) for step, names in settings()["plantable"].items() for name in names}


@cache
def _edited(name: str) -> _Edited:
    kata = plantable()[name]
    mistake = mistakes_of(kata)[name]
    after = definitions(apply_edits(kata.solution.read_text(encoding="utf-8"), mistake.edits))
    [part] = [part for part, code in solved(kata).items() if after[part] != code]
    return _Edited(mistake, part, presented(part, after[part]))


def _clash(one: str, other: str) -> bool:
    return _edited(one).part == _edited(other).part or any({one, other} <= set(ids) for ids in settings()["apart"])


def _changed_rows(right: list[str], wrong: list[str]) -> list[int]:
    rows: list[int] = []
    for kind, _, _, start, end in difflib.SequenceMatcher(None, right, wrong).get_opcodes():
        if kind == "delete":
            after_gap = start < len(wrong) and wrong[start].strip()
            rows.append(start if after_gap else start - 1)
        elif kind != "equal":
            rows += range(start, end)
    return sorted(set(rows))


def _locate(name: str, source: str) -> PlantedBug:
    edited = _edited(name)
    mistake, wrong = edited.mistake, edited.code.splitlines()
    first_line = source[: source.index(edited.code)].count("\n") + 1
    rows = _changed_rows(right_code(edited.part).splitlines(), wrong)
    lines, text = [first_line + row for row in rows], "\n".join(wrong[row] for row in rows)
    return PlantedBug(name, mistake.title, mistake.why, mistake.hint, plantable()[name].id, lines, text, edited.part)


def plant(names: Sequence[str]) -> Round:
    """The round with exactly these bugs, which must lie in different parts."""
    source = assemble({_edited(name).part: _edited(name).code for name in names})
    return Round(source, sorted((_locate(name, source) for name in names), key=lambda bug: bug.lines))


def make(seed: int, bugs: int = 4) -> Round:
    if not 1 <= bugs <= MAX_BUGS:
        raise UsageProblem(f"A debug round has from 1 to {MAX_BUGS} bugs, not {bugs}.")
    chosen: list[str] = []
    for name in random.Random(f"debug {seed}").sample(list(plantable()), len(plantable())):
        if not any(_clash(name, other) for other in chosen):
            chosen.append(name)
        if len(chosen) == bugs:
            break
    return plant(chosen)
