"""Makes classes of distinct submissions, and grades them with the real command."""

import csv
import json
import random

from support import ANSWERS, SOLUTIONS, files_in, gptkata

from gptkata.grader.engine.catalogue import apply_edits, mistakes_of
from gptkata.grader.engine.kata import core_track

STYLES = [
    SOLUTIONS,
    *(
        files
        for folder in sorted((ANSWERS / "right").iterdir())
        if SOLUTIONS.keys() <= (files := files_in(folder)).keys()
    ),
]


def as_bytes(files):
    return {name: text.encode() for name, text in files.items()}


def submission(number):
    """Every second one has one to three mistakes. No two have a file in common."""
    choices = random.Random(number)
    files = dict(STYLES[number // 2 % len(STYLES)] if number % 2 == 0 else SOLUTIONS)
    for kata in choices.sample(core_track(), choices.randint(1, 3)) if number % 2 else ():
        mistake = choices.choice([mistake for mistake in mistakes_of(kata).values() if mistake.edits])
        files[kata.file] = apply_edits(SOLUTIONS[kata.file], mistake.edits)
    return as_bytes({name: f"{text}\nSTUDENT = {number}\n" for name, text in files.items()})


def grade_class(path, out, *options, status=0, **run_options):
    """Returns grades.json, with its students by id."""
    done = gptkata("grade", path, "--out", out, *options, **run_options)
    assert done.returncode == status, done.stdout + done.stderr
    result = json.loads((out / "grades.json").read_bytes())
    return result | {"students": {student["id"]: student for student in result["students"]}, "printed": done.stdout}


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
