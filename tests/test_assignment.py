"""The assignment file, its late policy and the students' handout."""

import json
import re
import zipfile

import pytest
import yaml
from support import SOLUTIONS, gptkata

from gptkata.grader.engine.kata import core_track, find_kata
from gptkata.grader.modes.classroom import assignment as assignments
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.classroom import Student


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "assignment.toml").write_bytes(text.encode(encoding))
        return assignments.read(tmp_path / "assignment.toml")

    return read


def test_the_written_file_reads_back_also_with_every_comment_switched_on(tmp_path, read):
    assert gptkata("assignment", "step3", "rope", cwd=tmp_path).returncode == 0
    text = (tmp_path / "assignment.toml").read_text()
    assert gptkata("assignment", cwd=tmp_path).returncode == 2
    assert (tmp_path / "assignment.toml").read_text() == text
    assert {kata.id: points for kata, points in read(text).points.items()} == {"step3": 10, "rope": 10}
    everything = read(re.sub(r'(?m)^# (?!private)(?=\[|[\w"]+ = )', "", text))
    assert (everything.late.max_percent, everything.packages) == (50, ["einops"])
    assert list(everything.late.extensions) == ["4021"] and everything.limits == assignments.Assignment().limits


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("partial_credt = 1", "`partial_credt` is not a setting. Did you mean `partial_credit`?"),
        ("[late]\ndue = 2027-02-01\npercent_a_day = 1", "`late.percent_a_day` is not a setting"),
        ("[limts]", "`limts`"),
        ("[exercises]\nstep33 = 1", "`exercises.step33`"),
        ("[exercises]\nstep3 = 1\nseed = 4", "Move it above"),
        ("[exercises]\nstep3 = 1\nattention = 1", "listed already"),
        ("[exercises]\nstep3 = -1", "`exercises.step3` must be a number"),
        ("[exercises]\nstep3 = nan", "`exercises.step3` must be a number"),
        ("[exercises]", "at least one"),
        ("partial_credit = 50", "`partial_credit` must be a number from 0 to 1"),
        ("seed = true", "`seed` must be a whole number"),
        ("feedback = 'all'", "`feedback` must be one of"),
        ("[late]\ndue = '2027-02-01'", "`late.due` must be a date or time with no quotes"),
        ("[late]\npercent_per_day = 5", "needs `due`"),
        ("packages = ['a; rm x']", "`packages`"),
        ("private = 'nowhere'", "nowhere"),
        ("title = “Curly”", "title = “Curly”"),
        ("title = " + "[" * 5000, "assignment.toml"),
    ],
)
def test_a_slip_is_an_error_that_names_it(read, text, said):
    with pytest.raises(UsageProblem) as caught:
        read(text)
    assert said in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_it_reads_the_same_however_it_was_saved(read, encoding):
    assignment = read('title = "Modèles de langue – été"\r\n[exercises]\r\nstep3 = 2.5\r\n', encoding)
    assert (assignment.title, assignment.max_score) == ("Modèles de langue – été", 2.5)


@pytest.mark.parametrize(
    ("student", "days", "percent"),
    [
        (Student("a", "", submitted="2027-02-02T00:14:59"), 0, 0),
        (Student("a", "", submitted="2027-02-02T00:15:00"), 1, 10),
        (Student("a", "", submitted="2027-02-02T05:14:00+00:00"), 0, 0),
        (Student("a", "", submitted="2027-02-02T23:59:30"), 1, 10),
        (Student("a", "", submitted="2027-02-03T00:00:00"), 2, 20),
        (Student("a", "", submitted="2027-03-03T00:00:00"), 30, 35),
        (Student("a", "", ("Longer@example.edu",), "2027-02-04T23:59:00"), 0, 0),
        (Student("a", "", marked_late=True), 1, 10),
        (Student("longer@example.edu", "", marked_late=True), None, 0),
        (Student("a", ""), None, 0),
    ],
)
def test_lateness(read, student, days, percent):
    policy = read(
        "[late]\ndue = 2027-02-01T23:59:00-05:00\ngrace_minutes = 15\npercent_per_day = 10\nmax_percent = 35\n"
        "[late.extensions]\n'longer@example.edu' = 2027-02-04"
    ).late
    assert (policy.lateness(student).days, policy.lateness(student).percent) == (days, percent)


def test_the_handout_holds_stubs_that_check_and_nothing_secret(tmp_path):
    (tmp_path / "assignment.toml").write_text("seed = 424242\n[exercises]\nstep4 = 10\nrope = 5")
    assert gptkata("handout", cwd=tmp_path).returncode == 0
    with zipfile.ZipFile(tmp_path / "handout.zip") as handout:
        files = {name: handout.read(name) for name in handout.namelist()}
        handout.extractall(tmp_path / "student")
    assert {name: content for name, content in files.items() if name.endswith(".py")} == {
        kata.file: kata.stub.read_bytes() for kata in map(find_kata, ("step4", "rope"))
    }
    assert len(files) == 5 and b"424242" not in b"".join(files.values())
    command = yaml.safe_load(files[".github/workflows/gptkata.yml"])["jobs"]["check"]["steps"][-1]["run"]
    (tmp_path / "student" / "step4_block.py").write_text(SOLUTIONS["step4_block.py"])
    done = gptkata(*command.split()[1:], "--json", cwd=tmp_path / "student")
    assert [step["status"] for step in json.loads(done.stdout)["steps"]] == ["pass", "todo"]


def test_a_zip_replaces_its_own_kind_and_no_other_file(tmp_path):
    assert [gptkata("handout", cwd=tmp_path).returncode for _ in range(2)] == [0, 0]
    assert len(zipfile.ZipFile(tmp_path / "handout.zip").namelist()) == len(core_track()) + 3
    (tmp_path / "mine.zip").write_text("mine")
    assert gptkata("handout", "--out", "mine.zip", cwd=tmp_path).returncode == 2
    assert (tmp_path / "mine.zip").read_text() == "mine"
