import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support import ANSWERS, SOLUTIONS, edited, gptkata, wait_until, write_workspace

from gptkata.grader.engine.kata import find_kata
from gptkata.grader.modes.practice.history import History

NO_SCALE = edited("step3", (" / math.sqrt(q.size(-1))", ""))
WRITER = """
import sys, pathlib
from gptkata.grader.modes.practice.history import History
history = History(pathlib.Path('.'))
for number in range(int(sys.argv[2])):
    history.add(sys.argv[1], {'step1': {'n': number}, 'step2': {'n': number}})
    print(number, flush=True)
"""


@pytest.fixture(autouse=True)
def inside(workspace, monkeypatch):
    monkeypatch.chdir(workspace)


def row(step):
    return next(each for each in json.loads(gptkata("list", "--json").stdout)["exercises"] if each["id"] == step)


def test_a_pass_belongs_to_the_content_of_the_file_and_its_helpers(workspace):
    assert row("step6")["status"] == "todo"
    write_workspace(workspace, {"step6_params.py": "from sums import *", "sums.py": SOLUTIONS["step6_params.py"]})
    gptkata("check", "6")
    assert (row("step6")["status"], row("step6")["attempts"]) == ("pass", 1)
    (workspace / "sums.py").write_text("")
    assert row("step6")["status"] == "stale"
    (workspace / "sums.py").write_text(SOLUTIONS["step6_params.py"])
    assert row("step6")["status"] == "pass"


def test_hints_aim_at_the_last_mistake_and_grow_stronger(workspace):
    write_workspace(workspace, NO_SCALE)
    gptkata("check", "3")
    hints = [gptkata("hint").stdout for _ in range(4)]
    assert [hint[:11] for hint in hints] == ["Hint 1 of 3", "Hint 2 of 3", "Hint 3 of 3", "Hint 3 of 3"]
    assert "scores are not scaled" in hints[0] and "gptkata solution step3" in hints[2]
    write_workspace(workspace, edited("step3", ("out.transpose(1, 2)", "out")))
    gptkata("check", "3")
    assert gptkata("hint").stdout.startswith("Hint 1 of 3 for CausalSelfAttention: heads are merged")
    assert row("step3")["hints"] == 4


def test_the_report_counts_a_mistake_once_for_each_version(workspace):
    for extra in ("", "", "# again"):
        write_workspace(workspace, {"step3_attention.py": NO_SCALE["step3_attention.py"] + extra})
        gptkata("check", "3")
    assert "2×  scores are not scaled (step3)" in gptkata("report").stdout


def test_commands_default_to_the_current_step(workspace):
    assert "You are on step1" in gptkata().stdout
    write_workspace(workspace, {"step1_tokenizer.py": SOLUTIONS["step1_tokenizer.py"]})
    assert "next: gptkata show step2" in gptkata("check", "1").stdout
    assert gptkata("show").stdout.startswith("step2_mask.py")


def test_the_solution_asks_first_unless_the_step_passes(workspace):
    write_workspace(workspace, NO_SCALE)
    for answer in ("n\n", ""):
        assert "masked_softmax" not in gptkata("solution", "3", input=answer).stdout
    shown = gptkata("solution", "3", input="y\n").stdout
    assert "-    scores = q @ k.transpose(-2, -1)  #" in shown and row("step3")["saw_solution"]
    gptkata("check", "2")
    assert "Yours is the same" in gptkata("solution", "2", input="").stdout


def test_reset_keeps_every_version_that_it_replaces(workspace):
    for text in ("first", "second"):
        (workspace / "step1_tokenizer.py").write_text(text)
        gptkata("reset")
    assert (workspace / "step1_tokenizer.py").read_bytes() == find_kata("1").stub.read_bytes()
    assert {path.read_text() for path in workspace.glob(".gptkata/backups/*")} == {"first", "second"}


def test_someone_elses_workspace_gets_no_state(workspace):
    (workspace / ".gptkata" / "owner").write_text("another user")
    before = sorted(workspace.rglob("*"))
    assert gptkata("check", "2").returncode == 1 and gptkata("hint", "2").returncode == 0
    assert sorted(workspace.rglob("*")) == before


def test_two_writers_and_a_kill_lose_nothing(workspace):
    steady, doomed = (
        subprocess.Popen([sys.executable, "-c", WRITER, kind, count], stdout=subprocess.PIPE)
        for kind, count in (("steady", "40"), ("doomed", "1000000"))
    )
    history = History(workspace)
    wait_until(lambda: history.events("doomed"))
    doomed.kill()
    confirmed = len(doomed.communicate()[0].split())
    steady.communicate()
    assert len(history.events("steady")) == 80
    assert len(history.events("doomed")) in (2 * confirmed, 2 * confirmed + 2)


def test_a_damaged_or_newer_record_is_kept_and_the_verdict_still_comes(workspace):
    write_workspace(workspace, SOLUTIONS)
    path = History(workspace).path
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "newer gptkata" in gptkata("list").stderr
    path.write_bytes(b"not a database" * 100)
    done = gptkata("check", "6")
    assert done.returncode == 0 and "was not recorded" in done.stderr
    assert path.read_bytes() == b"not a database" * 100


def test_a_record_in_format_1_opens_whole(workspace):
    write_workspace(workspace, {"step6_params.py": "x = 1\n"})
    with closing(sqlite3.connect(History(workspace).path)) as connection:
        connection.executescript((ANSWERS.parent / "stored" / "progress-1.sql").read_text())
    assert row("step6") | {"status": "error", "attempts": 1, "hints": 1, "saw_solution": True} == row("step6")
    assert "scores are not scaled" in gptkata("report").stdout


def test_a_moved_workspace_keeps_its_progress(workspace, tmp_path, monkeypatch):
    write_workspace(workspace, SOLUTIONS)
    gptkata("check", "6")
    monkeypatch.chdir(shutil.copytree(workspace, tmp_path / "elsewhere"))
    assert row("step6")["status"] == "pass"
