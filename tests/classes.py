"""Grades a class with the real command, and reads what it wrote."""

import csv
import json

from support import gptkata


def as_bytes(files):
    return {name: text.encode() for name, text in files.items()}


def grade_class(path, out, *options, status=0, jobs=1, **run_options):
    """Returns grades.json, with its students by id. Each job costs an import of torch."""
    done = gptkata("grade", path, "--out", out, "--jobs", jobs, *options, **run_options)
    assert done.returncode == status, done.stdout + done.stderr
    result = json.loads((out / "grades.json").read_bytes())
    return result | {"students": {student["id"]: student for student in result["students"]}, "printed": done.stdout}


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
