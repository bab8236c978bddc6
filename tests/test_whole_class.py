"""A class with oddities. CLASS_SIZE=200 takes in every oddity and layout, and more time than CI has."""

import json
import os
import subprocess

import lms
import pytest
from classes import grade_class, rows_of
from support import COMMAND, gptkata, wait_until

from gptkata.benchmarks.made_up_class import submission

SIZE = int(os.environ.get("CLASS_SIZE", 4))
PATIENCE = 120 + 5 * SIZE


def students():
    odd = [lms.ODDITIES[number % len(lms.ODDITIES)](submission(number)) for number in range(SIZE)]
    return [(str(1000 + number), f"Zoë Example{number // 2}", files) for number, files in enumerate(odd)]


def verdicts_alone(folder, number):
    lms.write_files(folder, submission(number))
    steps = json.loads(gptkata("check", "--json", "--seed", 7, "--dir", folder).stdout)["steps"]
    return [
        (step["status"], [check["name"] for check in step["checks"] if check["status"] != "pass"]) for step in steps
    ]


def test_after_a_kill_and_in_each_layout_everyone_gets_what_check_gives_them(tmp_path):
    alone = {str(1000 + number): verdicts_alone(tmp_path / "alone" / str(number), number) for number in range(SIZE)}
    out, first = tmp_path / "out", lms.write_download(tmp_path / "first", "canvas", students())
    with subprocess.Popen([*COMMAND, "grade", first, "--out", out, "--seed", "7"]) as run:
        wait_until(lambda: len(list(out.glob("feedback/*"))) >= SIZE // 2, PATIENCE)
        run.kill()
    for layout in lms.LAYOUTS if SIZE > 4 else ["canvas", "gradescope"]:
        download = lms.write_download(tmp_path / layout, layout, students())
        result = grade_class(download, out, "--seed", 7, jobs=1 + SIZE // 100, timeout=PATIENCE)
        assert "unchanged" in result["printed"]
        assert {
            id: [(each["status"], [check["name"] for check in each["unmet_checks"]]) for each in student["exercises"]]
            for id, student in result["students"].items()
        } == alone, layout
        full_marks = [float(row["score"]) == pytest.approx(80) for row in rows_of(out / "grades.csv")]
        assert sum(full_marks) == (SIZE + 1) // 2 and len(list(out.glob("feedback/*"))) == SIZE
