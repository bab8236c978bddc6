"""Follow-ups in the ways to practise: none of these commands has code for a particular one."""

import json
import re
import subprocess
import sys

import nbformat
import pytest
from click.testing import CliRunner
from support import ALL_SOLUTIONS, SOLUTIONS, edited, write_workspace

from gptkata.cli import main
from gptkata.grader.engine import warm
from gptkata.grader.engine.catalogue import mistakes_of
from gptkata.grader.engine.kata import GROUPS, KIT, all_katas, find_kata
from gptkata.grader.modes.practice import follow_ups, notebook
from gptkata.grader.modes.review import schedule
from gptkata.grader.modes.review.drills import Drill

ROPE = find_kata("rope")
MISTAKE = next(iter(mistakes_of(ROPE).values()))
WRONG_ROPE = {ROPE.file: edited("rope", *MISTAKE.edits)[ROPE.file]}
FOLLOW_UPS = [kata for kata in all_katas() if not kata.number]


@pytest.fixture(autouse=True)
def in_the_workspace(workspace, host, monkeypatch):
    monkeypatch.chdir(workspace)
    monkeypatch.setattr(warm, "grade", lambda request, cold=False: host.grade(request))


def run(*args, status=0, **options):
    result = CliRunner().invoke(main, args, **options)
    assert result.exit_code == status, result.output
    return result.output


def listed():
    return {each["id"]: each for each in json.loads(run("list", "--json"))["exercises"]}


def held():
    return {name for name, each in listed().items() if each["in_workspace"] and each["group"] != "Core"}


def test_add_takes_names_and_groups_and_never_overwrites(workspace):
    run("add", "KV-cache", "rope.py")
    assert held() == {"kv_cache", "rope"}
    write_workspace(workspace, WRONG_ROPE)
    assert "Kept rope.py" in run("add", "attention")
    assert held() == {kata.id for kata in FOLLOW_UPS if kata.about["group"] == "Attention"}
    assert (workspace / ROPE.file).read_text(encoding="utf-8") == WRONG_ROPE[ROPE.file]
    (workspace / ROPE.file).unlink()
    assert "rope" not in held()


def test_an_unknown_name_adds_nothing():
    assert "Did you mean 'rope'?" in run("add", "alibi", "rop", status=2)
    assert held() == set()


def test_list_shows_every_exercise_under_its_group():
    text = run("list")
    headings = [line for line in text.splitlines() if line in GROUPS]
    assert headings == [group for group in GROUPS if any(kata.about["group"] == group for kata in all_katas())]
    for kata in FOLLOW_UPS:
        assert re.search(rf" {kata.id} +{kata.about['difficulty']} +{kata.about['minutes']} ", text)


def test_the_page_lists_every_follow_up_in_its_group():
    page = (KIT / "docs" / "follow-ups.md").read_text(encoding="utf-8")
    for kata in FOLLOW_UPS:
        assert re.search(rf"(?m)^\| {kata.about['group']} \|.* `{kata.id}` ", page), kata.id


def test_every_follow_up_reaches_the_lesson_the_hints_the_solution_and_the_notebook(workspace):
    run("add", "all")
    for kata in FOLLOW_UPS:
        assert kata.about["summary"] in " ".join(run("show", kata.id).split())
        assert "Hint 1 of 3" in run("hint", kata.id)
        assert f"{kata.id} ─" in run("solution", kata.id, "--yes")
    notebook.write(workspace)
    cells = nbformat.read(workspace / notebook.FILE_NAME, 4).cells
    assert {cell.source.split()[1] for cell in cells if cell.source.startswith("%%")} == set(listed())


def test_a_mistake_is_named_hinted_at_reviewed_and_reset(workspace, host):
    run("add", "rope")
    write_workspace(workspace, WRONG_ROPE)
    [step] = json.loads(run("check", "rope", "--json", status=1))["steps"]
    assert MISTAKE.id in json.dumps(step) and listed()["rope"]["status"] == "fail"
    assert MISTAKE.hint in " ".join(run("hint").split())
    assert [item.id for item in schedule.items(workspace)] == [MISTAKE.id]
    drill = Drill(workspace, MISTAKE.id, lambda: 0)
    assert list(drill.check(host.grade).mistakes) == [MISTAKE.id]
    drill.path.write_text(ALL_SOLUTIONS[ROPE.file], encoding="utf-8")
    assert drill.check(host.grade).status == "pass"
    run("reset")
    assert (workspace / ROPE.file).read_bytes() == ROPE.stub.read_bytes()


def test_a_plain_check_is_the_core_and_a_group_is_what_the_workspace_holds_of_it():
    def checked(*names):
        return [step["id"] for step in json.loads(run("check", *names, "--json", status=1))["steps"]]

    assert "`gptkata add by_hand`" in run("check", "by-hand", status=2)
    run("add", "rope", "sinusoidal_positions")
    assert checked("all") == [*checked(), "sinusoidal_positions", "rope"]
    assert checked("by-hand", "attention") == ["step3", "sinusoidal_positions"]


def test_a_helper_with_an_exercises_name_is_left_alone(workspace):
    helper = "ANGLE = 1\n"
    write_workspace(workspace, {"rope.py": helper, "step2_mask.py": "import rope\n" + SOLUTIONS["step2_mask.py"]})
    assert "file of your own" in run("add", "rope") and "file of your own" in run("reset", "rope", status=2)
    assert held() == set() and (workspace / "rope.py").read_text() == helper


def test_an_answer_that_came_with_a_clone_counts(workspace):
    assert ROPE in follow_ups.katas_in(write_workspace(workspace, WRONG_ROPE))


def test_the_quiz_takes_in_what_was_added_unless_it_is_seeded():
    def asked(*options):
        return run("quiz", *options, input="skip\n" * 8)

    before = asked("--seed", "3")
    run("add", "rope")
    assert asked("--seed", "3") == before
    assert "gptkata quiz core rope --seed" in asked()
    asked("alibi")
    assert "alibi/" in run("review", "--all", "--json")


def test_pytest_runs_the_checks_of_what_was_added(workspace):
    run("add", "rope")
    write_workspace(workspace, WRONG_ROPE | {"alibi.py": "A_HELPER = 1\n"})
    command = [sys.executable, "-m", "pytest", "-q", "-k", "not step"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 1 and MISTAKE.why.split(".")[0] in done.stdout and "alibi" not in done.stdout
