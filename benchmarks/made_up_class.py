"""Distinct submissions of the core track, for as large a class as is wanted."""

import random

from gptkata.grader.engine.catalogue import apply_edits, mistakes_of
from gptkata.grader.engine.kata import KIT, core_track

_SOLUTIONS = {kata.file: kata.solution.read_text(encoding="utf-8") for kata in core_track()}
_ANSWERS = [
    {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.py")}
    for folder in sorted((KIT / "tests" / "answers" / "right").iterdir())
]
STYLES = [_SOLUTIONS, *(files for files in _ANSWERS if _SOLUTIONS.keys() <= files.keys())]


def submission(number: int) -> dict[str, bytes]:
    """The odd ones have one to three mistakes, and the others are right, in turn in each style. No two share a file."""
    choices = random.Random(number)
    files = dict(_SOLUTIONS if number % 2 else STYLES[number // 2 % len(STYLES)])
    for kata in choices.sample(core_track(), choices.randint(1, 3)) if number % 2 else ():
        mistake = choices.choice([mistake for mistake in mistakes_of(kata).values() if mistake.edits])
        files[kata.file] = apply_edits(_SOLUTIONS[kata.file], mistake.edits)
    return {name: f"{text}\nSTUDENT = {number}\n".encode() for name, text in files.items()}
