"""The example in docs/private-exercises.md is built from the page, proved, and then spoiled in many ways."""

import json
import re
import site
import subprocess
import sys

import pytest
from support import gptkata, messages

from gptkata.grader.engine.catalogue import apply_edits
from gptkata.grader.engine.client import PrivateHost
from gptkata.grader.engine.kata import KIT, all_katas, use_private_katas
from gptkata.grader.engine.private import load_private
from gptkata.grader.engine.request import Request
from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.classroom.assignment import Assignment
from gptkata.grader.modes.classroom.graders import grader_digest
from gptkata.grader.modes.proving.materials import requirements_of
from gptkata.grader.modes.proving.proof import prove, require_gradable
from gptkata.grader.results import UsageProblem

PAGE = (KIT / "docs" / "private-exercises.md").read_text(encoding="utf-8")
EXAMPLE = dict(re.findall(r"^### `private/logit_cap/(\S+)`$.*?^```\w+\n(.*?)^```$", PAGE, re.M | re.S))


def write(folder, changes=None, name="logit_cap", **saved_as):
    """A change is a file's new text, an (old, new) edit to it, or None to leave it out."""
    for file, change in (EXAMPLE | (changes or {})).items():
        if change is not None:
            path = folder / name / file
            path.parent.mkdir(parents=True, exist_ok=True)
            text = change if isinstance(change, str) else apply_edits(EXAMPLE[file], [change])
            path.write_text(text, **{"encoding": "utf-8"} | saved_as)
    return folder


@pytest.fixture(autouse=True)
def forget_private_katas():
    yield
    use_private_katas(None)


def test_the_pages_example_is_proved_as_windows_saves_it(tmp_path):
    write(tmp_path / "my café", encoding="utf-8-sig", newline="\r\n")
    done = gptkata("prove", "my café", "--json", "--seeds", 2, cwd=tmp_path)
    [proof] = json.loads(done.stdout)["exercises"]
    assert (done.returncode, proof["id"], proof["status"]) == (0, "logit_cap", "pass"), done.stdout
    assert [point["tried"] for point in proof["points"][:4]] == [2, 2, 2, 8]


def test_one_exercise_is_proved_apart_from_its_neighbours_and_a_weak_check_is_found(tmp_path):
    write(tmp_path, {"checks.py": (", via=probes.with_gradients", "")})
    write(tmp_path, {"mistakes.toml": "not toml"}, name="unfinished")
    done = gptkata("prove", ".", "--seeds", 1, cwd=tmp_path / "logit_cap")
    assert done.returncode == 1 and "cap-detached, with seed 0: it passes" in done.stdout
    assert done.stdout.count("✗") == 1


def test_loading_imports_no_torch_and_runs_none_of_the_code(tmp_path):
    write(tmp_path, {"checks.py": "raise SystemExit(9)\n" + EXAMPLE["checks.py"]})
    code = "import sys, pathlib, gptkata.grader.engine.private as p; p.load_private(pathlib.Path('.'))"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("kata.toml", ("minutes", "minuts"), "Did you mean 'minutes'?"),
        ("kata.toml", ("= 5", '= "5"'), "minutes must be a whole number"),
        ("kata.toml", ('"easy"', '"tough"'), "easy, medium, hard"),
        ("kata.toml", ('group = "Architecture"', ""), "group is missing"),
        ("kata.toml", ("= 5", "= = 5"), "line 2"),
        *((file, None, "is missing") for file in EXAMPLE if "/" not in file),
        ("mistakes.toml", ('"cap * ", ""', '"cap*", ""'), "[cap-not-restored]: an edit does not apply"),
        ("mistakes.toml", ('"cap * ", ""', '"cap * ", "("'), "is not Python"),
        ("mistakes.toml", ('[["cap * ", ""]]', '["cap * ", ""]'), "list of [old, new] pairs"),
        ("mistakes.toml", ('title = "the gradient', 'titel = "the gradient'), "Did you mean 'title'?"),
        ("hints.toml", ("hints =", "hint ="), "Did you mean 'hints'?"),
        ("questions.toml", ("[number.", "[numbers."), "Did you mean 'number'?"),
        ("checks.py", ("def values(trial: Trial)", "def values(trial: Trial"), "SyntaxError"),
        ("checks.py", ('"""gradients flow back to the logits"""', ""), "docstring"),
    ],
)
def test_a_malformed_file_is_named_with_the_cause(tmp_path, file, change, cause):
    known = all_katas()
    with pytest.raises(UsageProblem) as problem:
        load_private(write(tmp_path, {file: change}))
    assert str(tmp_path / "logit_cap" / file) in str(problem.value) and cause in str(problem.value)
    assert all_katas() == known


@pytest.mark.parametrize(
    "name", "rope mask step9_extra step3 torch random click masks training my-cap Cap class 2cap".split()
)
def test_a_name_that_would_be_confused_or_not_imported_is_refused(tmp_path, name):
    with pytest.raises(UsageProblem, match=f"the name '{name}' .* Rename the folder"):
        load_private(write(tmp_path, name=name))


def test_a_folder_that_is_not_one_of_exercises_is_refused(tmp_path):
    write(tmp_path / "utf16", encoding="utf-16")
    (tmp_path / "empty").mkdir()
    causes = {"nowhere": "no folder", "empty": "holds no", "utf16": "not UTF-8", "utf16/logit_cap": "folder above"}
    for folder, cause in causes.items():
        with pytest.raises(UsageProblem, match=cause):
            load_private(tmp_path / folder)


def test_a_folder_that_a_worker_could_read_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(site, "getusersitepackages", lambda: str(tmp_path))
    with pytest.raises(UsageProblem, match="students' code can read"):
        load_private(write(tmp_path / "private"))


@pytest.mark.parametrize(
    ("file", "change", "objection"),
    [
        ("stub.py", ("[0.0, 30.0]", "[0.0, 31.0]"), "Failed example"),
        ("stub.py", (">>> ", ""), "no `>>>` example"),
        ("kata.toml", ("= 5", '= 5\nforbidden = ["torch.tnah"]'), "no 'torch.tnah' to forbid"),
        ("hints.toml", ('"Stretch', '# "Stretch'), "needs 3 hints, and has 2"),
        ("lesson.md", "line\n" * 23, "has 23"),
        ("questions.toml", EXAMPLE["questions.toml"].partition("[open")[0], "at least 2 questions"),
        ("questions.toml", ('"2 * c"', '"2 * cap"'), "can't be asked"),
        ("mistakes.toml", EXAMPLE["mistakes.toml"].partition("[cap-detached")[0], "at least 4 mistakes"),
        ("mistakes.toml", ("[cap-clamped]", "[no-scale]"), "step3 has a mistake called 'no-scale'"),
        ("right/sigmoid.py", None, "Put one in right/"),
        ("right/sigmoid.py", EXAMPLE["solution.py"], "Put one in right/"),
    ],
)
def test_missing_materials_are_objected_to(tmp_path, file, change, objection):
    [kata] = load_private(write(tmp_path, {file: change}))
    [found] = [each for requirement in requirements_of(kata) for each in requirement(kata)]
    assert objection in found


SPOILED = {
    "logit_cap": {},
    "on_import": {"checks.py": ("import probes\n", "import probes\nimport no_such_library\n")},
    "in_a_check": {"checks.py": ("10 * trial.randn(7)", "trial.normal(7)")},
    "in_solution": {"solution.py": ("    return", "    1 / 0\n    return")},
    "written_stub": {"stub.py": ("raise NotImplementedError", "return logits")},
    "wrong_answer": {"right/sigmoid.py": (" - cap", "")},
    "twins": {"mistakes.toml": ('"logits.detach() / cap"', '"logits / 1"')},
    "by_chance": {
        "checks.py": (
            '    trial.compare("soft_cap", 10 * trial.randn(3',
            '    if trial.run_seed == 0:\n        trial.compare("soft_cap", 10 * trial.randn(3',
        )
    },
}


@pytest.fixture(scope="module")
def spoiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    for name, changes in SPOILED.items():
        write(folder, changes, name)
    with PrivateHost(spares=1, private_katas=folder) as host:
        yield lambda name: (load_private(folder, only=name)[0], host)


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("on_import", r"on_import.checks.py, line 3: ModuleNotFoundError: No module named 'no_such_library'"),
        ("in_a_check", r"in_a_check.checks.py, line 8: AttributeError: .*'normal'"),
        ("in_solution", r"in_solution.solution.py, line 5: ZeroDivisionError"),
    ],
)
def test_code_that_raises_is_named_with_its_line(spoiled, name, error):
    kata, host = spoiled(name)
    with pytest.raises(UsageProblem, match=error):
        require_gradable(kata, host.grade)


@pytest.mark.parametrize(
    ("name", "objection"),
    [
        ("written_stub", "the stub, with seed 0: the verdict is fail"),
        ("wrong_answer", "right/sigmoid.py, with seed 0: the verdict is fail"),
        ("twins", "cap-not-divided, with seed 0: it is caught but not named"),
        ("by_chance", "cap-detached, with seed 1: it passes"),
    ],
)
def test_a_verdict_that_is_not_due_is_objected_to(spoiled, name, objection):
    kata, host = spoiled(name)
    proof = prove(kata, 2, host.grade)
    assert not proof.holds and next(each for point in proof.points for each in point.objections).startswith(objection)


def test_a_worker_can_reach_no_private_file(spoiled):
    kata, host = spoiled("logit_cap")
    if obstacle := host.confinement_obstacle():
        pytest.skip(obstacle)

    def attempt(code):
        files = {kata.file: f"{code}\n{EXAMPLE['solution.py']}".encode()}
        return host.grade(Request([kata.id], Submission(files), 1)).steps[0]

    assert attempt("open(__file__).read()").status == "pass"
    for file in ("solution.py", "checks.py", "mistakes.toml", "right/sigmoid.py"):
        assert "PermissionError" in messages(attempt(f"open({str(kata.folder / file)!r}).read()"))
    assert "PermissionError" in messages(attempt(f"import os; os.listdir({str(kata.folder.parent)!r})"))
    assert "can't import the kit" in messages(attempt("import gptkata.grader.katas.logit_cap.checks"))


def test_stored_verdicts_lapse_when_any_file_of_an_assigned_exercise_changes(tmp_path):
    write(tmp_path)
    assignment = Assignment(points=dict.fromkeys(load_private(tmp_path), 10), private=tmp_path)
    digests = []
    for name, text in [("cases.json", "[1]"), ("cases.json", "[2]"), (".DS_Store", "")]:
        (tmp_path / "logit_cap" / name).write_text(text)
        digests.append(grader_digest(assignment))
    assert digests[0] != digests[1] == digests[2]
