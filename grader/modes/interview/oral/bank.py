"""The questions in each kata's questions.toml, and the drawing of a round from them."""

import itertools
import random
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

from gptkata.grader.engine.catalogue import mistakes_of
from gptkata.grader.engine.kata import Kata, all_katas, core_track, read_toml
from gptkata.grader.modes.interview.oral.arithmetic import evaluate
from gptkata.grader.modes.interview.oral.question import LETTERS, Question
from gptkata.grader.results import UsageProblem

# What a letter may stand for, unless a question has its own `sizes`. The width d is always h * hs.
_SIZES: dict[str, list[float]] = {
    "B": [2, 3, 5, 7, 9],
    "T": [20, 40, 50, 100, 128, 200, 256, 512, 1024],
    "h": [4, 6, 8, 10, 12],
    "hs": [16, 24, 32, 48, 64],
    "L": [2, 3, 4, 6, 8, 12],
    "V": [65, 83, 94, 101, 257, 1000, 5000, 8192, 32000, 50257],
}
_MIX = ("number", "open", "symptom", "shape", "number", "open", "choice", "number", "open", "symptom")
_DRAWS_OF_SIZES = 1000
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True, eq=False)
class Entry:
    """A question before its numbers are drawn and its choices shuffled."""

    id: str
    kata: Kata
    section: str
    fields: dict[str, Any]


@cache
def entries_of(kata: Kata) -> list[Entry]:
    return [
        Entry(f"{kata.id}/{name}", kata, section, fields)
        for section, questions in read_toml(kata.folder / "questions.toml").items()
        for name, fields in questions.items()
    ]


def entries(about: Collection[Kata] = ()) -> dict[str, Entry]:
    """By default the core track's, so that a seed's round stays the same however many katas the kit gains."""
    katas = [kata for kata in all_katas() if kata in about] or core_track()
    return {entry.id: entry for kata in katas for entry in entries_of(kata)}


def find(question_id: str) -> Entry | None:
    about = [kata for kata in all_katas() if question_id.startswith(f"{kata.id}/")]
    return entries(about).get(question_id)


def _draw_sizes(entry: Entry, rng: random.Random) -> dict[str, float]:
    for _ in range(_DRAWS_OF_SIZES):
        sizes = {name: rng.choice(pool) for name, pool in (_SIZES | entry.fields.get("sizes", {})).items()}
        sizes["d"] = sizes["h"] * sizes["hs"]
        # If two axes were equally long, a shape with one in the other's place would be marked right.
        axes = [sizes[name] for name in ("B", "T", "h", "hs", "d", "V")] + [3 * sizes["d"], 4 * sizes["d"]]
        if entry.section != "shape" or len(set(axes)) == len(axes):
            return sizes
    raise ValueError("its sizes never make B, T, h, hs, d, 3d, 4d and V all differ")


def _show(value: float) -> str:
    return f"{value:,.0f}" if value == int(value) or abs(value) >= 1000 else f"{value:.4g}"


def _fill(text: str, sizes: dict[str, float]) -> str:
    return _PLACEHOLDER.sub(lambda match: _show(evaluate(match[1], sizes)), text)


def _with_numbers(entry: Entry, rng: random.Random) -> Question:
    fields, sizes = entry.fields, _draw_sizes(entry, rng)
    text, why = _fill(fields["ask"], sizes), _fill(fields["why"], sizes)
    if entry.section == "shape":
        axes = [evaluate(axis, sizes) for axis in fields["answer"]]
        answer = f"({', '.join(fields['answer'])}) = {tuple(map(int, axes))}"
        return Question(entry.id, entry.kata.id, "shape", text, answer, why, values=axes, sizes=sizes)
    value, exact, percent = evaluate(fields["answer"], sizes), fields.get("exact", False), fields.get("percent", False)
    text += " (Exactly.)" if exact else " (To two digits or more.)"
    answer = f"{_show(100 * value)}%" if percent else _show(value)
    return Question(
        entry.id, entry.kata.id, "number", text, answer, why, values=[value], sizes=sizes, exact=exact, percent=percent
    )


def _with_choices(entry: Entry, rng: random.Random) -> Question:
    fields = entry.fields
    text, right, others, why = fields["ask"], fields["answer"], fields["others"], fields["why"]
    if entry.section == "symptom":
        catalogue = mistakes_of(entry.kata)
        text, why = f"{text} Which bug gives this symptom?", f"{catalogue[right].why} {why}"
        right, others = catalogue[right].title, [catalogue[other].title for other in others]
    choices = rng.sample([right, *others], len(others) + 1)
    lines = [f"{letter}) {choice}" for letter, choice in zip(LETTERS, choices, strict=False)]
    index = choices.index(right)
    text = "\n".join([text, *lines])
    return Question(entry.id, entry.kata.id, "choice", text, lines[index], why, values=[index], choices=choices)


def build(question_id: str, seed: int) -> Question:
    entry, rng = find(question_id), random.Random(f"{seed} {question_id}")
    if entry is None:
        raise UsageProblem(f"There is no question called {question_id!r}.")
    if entry.section == "open":
        points = list(entry.fields["points"])
        return Question(entry.id, entry.kata.id, "open", entry.fields["ask"], " ".join(points), points=points)
    return (_with_numbers if entry.section in ("number", "shape") else _with_choices)(entry, rng)


def draw(seed: int, count: int = 8, about: Collection[Kata] = ()) -> list[Question]:
    """A mix of kinds with no repeats. The same seed gives the same questions with the same numbers."""
    pool = list(entries(about).values())
    if not 1 <= count <= len(pool):
        raise UsageProblem(f"The number of questions must be from 1 to {len(pool)}, not {count}.")
    shuffled = random.Random(str(seed)).sample(pool, len(pool))
    piles = {section: [entry for entry in shuffled if entry.section == section] for section in _MIX}
    dealt = (piles[section].pop() for section in itertools.cycle(_MIX) if piles[section])
    return [build(entry.id, seed) for entry in itertools.islice(dealt, count)]


def draw_up_to(seed: int, count: int, about: Collection[Kata]) -> list[Question]:
    """One follow-up may have fewer questions than a round."""
    return draw(seed, min(count, len(entries(about))), about)
