"""`gptkata grade`, from a download to its outputs."""

import json
import os
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import lms
import pytest
from classes import as_bytes, grade_class, rows_of
from support import COMMAND, SOLUTIONS, edited, gptkata, wait_until

from gptkata.benchmarks.made_up_class import STYLES, submission
from gptkata.grader.engine.client import PrivateHost
from gptkata.grader.engine.kata import core_track
from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.classroom import output
from gptkata.grader.results import GraderFault

COUNT = "step6_params.py"
RIGHT = {COUNT: SOLUTIONS[COUNT].encode()}
BY_WIDTH = as_bytes(edited("step3", ("math.sqrt(q.size(-1))", "math.sqrt(q.size(-1) * q.size(-3))")))
IN_WORKERS_ONLY = "import math, os; os.register_at_fork(after_in_child=lambda: delattr(math, 'sqrt'))"
NAMES = ["Zoë Ørsted", "李 四", "Same Name", "Same Name", "=HYPERLINK(1) <b>bold", "Sixth Student"]


def assignment(folder, text="", exercises="step6 = 10"):
    path = folder / "assignment.toml"
    path.write_text(f"{text}\n[exercises]\n{exercises}\n", encoding="utf-8")
    return "--assignment", path


def with_lines(lines):
    return {COUNT: f"{lines}\n".encode() + RIGHT[COUNT]}


def class_of(folder, **work):
    return lms.write_download(folder, "folders", [(id, id, files) for id, files in work.items()])


def kinds(student):
    return [flag["kind"] for flag in student["flags"]]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Six whole submissions, each with an oddity, and one that can't be read."""
    folder = tmp_path_factory.mktemp("class")
    work = [submission(2), BY_WIDTH, submission(3), submission(5), submission(4), BY_WIDTH]
    odd = [
        lms.zip_in_a_zip,
        lms.with_browser_suffixes,
        lms.in_the_notebook,
        lms.saved_as_text,
        lms.zipped_on_a_mac,
        dict,
    ]
    students = [(str(100 + n), NAMES[n], odd[n](work[n])) for n in range(6)]
    path = lms.write_download(folder, "moodle", [*students, ("199", "Broken Zip", {"work.zip": b"PK\3\4 cut short"})])
    return path, folder / "out", work, grade_class(path, folder / "out", "--seed", 7, jobs=2)


def test_a_right_answer_gets_full_marks_and_a_mistake_is_named(graded):
    students = graded[3]["students"]
    assert students["100"]["score"] == 80
    assert 70 < students["101"]["score"] < 75 and students["101"]["exercises"][2]["mistakes"] == ["scale-by-width"]


def test_what_cannot_be_read_has_no_score_and_needs_attention(graded):
    _, out, _, result = graded
    rows = rows_of(out / "grades.csv")
    assert list(rows[0])[:5] == ["id", "name", "score", "max_score", "step1"]
    assert (rows[-1]["id"], rows[-1]["score"], rows[-1]["step1"]) == ("199", "", "")
    first = rows_of(out / "attention.csv")[0]
    assert first["id"] == "199" and "work.zip" in first["reason"]
    assert "Broken Zip (199), no score" in result["printed"]


def test_names_stay_text(graded):
    _, out, _, _ = graded
    assert [row["name"] for row in rows_of(out / "grades.csv")[:5]] == [*NAMES[:4], f"'{NAMES[4]}"]
    for page in out.rglob("*.html"):
        assert "<b>bold" not in page.read_text(encoding="utf-8")


def test_a_page_holds_no_solution_and_nobody_else(graded):
    _, out, work, result = graded
    solution_lines = {line.strip() for text in SOLUTIONS.values() for line in text.splitlines() if " = " in line}
    for number, name in enumerate(NAMES):
        page = (out / result["students"][str(100 + number)]["feedback"]).read_text(encoding="utf-8")
        own = b"".join(work[number].values()).decode()
        assert not [line for line in solution_lines if line in page and line not in own]
        assert not [other for other in NAMES if other != name and other.split()[0] in page]
        assert "same name" not in page
    assert "width" in (out / result["students"]["101"]["feedback"]).read_text(encoding="utf-8")


def test_the_class_page_counts_mistakes_and_the_leads_name_the_kit(graded):
    _, out, _, result = graded
    assert "2 of 6</td><td>step3" in (out / "class.html").read_text(encoding="utf-8")
    assert {(lead["id"], lead["other_id"]) for lead in result["similarity"]} == {
        (id, None) for id in ("101", "102", "103", "105")
    }


def test_a_roster_is_filled_in_and_gives_the_names(tmp_path):
    students = [("11", "A One", RIGHT), ("12", "B Two", with_lines("1 / 0"))]
    roster = tmp_path / "export.csv"
    before = "Student;ID;Section;Write a GPT (7)\r\n    Points Possible;;;20,00\r\nOne, Ä;11;x;{}\r\nTwo, B;12;x;{}\r\nThree, C;13;x;\r\n"  # noqa: E501
    roster.write_bytes(before.format("", "").encode("utf-8-sig"))
    path = lms.write_download(tmp_path, "canvas", students)
    result = grade_class(path, tmp_path / "out", "--roster", roster, *assignment(tmp_path))
    assert (tmp_path / "out" / "upload.csv").read_bytes() == before.format("20", "0").encode("utf-8-sig")
    assert "Ä" in result["students"]["11"]["name"]
    assert [entry["flag"] for entry in result["needs_attention"]] == ["error", "scaled", "absent"]


def test_points_partial_credit_lateness_and_the_level_of_feedback(tmp_path):
    late = "[late]\ndue = 2026-02-27T23:59:00\npercent_per_day = 10\n[late.extensions]\nexcused = 2026-03-01"
    options = assignment(tmp_path, f"partial_credit = 0\nfeedback = 'checks'\n{late}", "step2 = 5\nattention = 15")
    students = [("tardy", "T", as_bytes(SOLUTIONS)), ("excused", "E", BY_WIDTH)]
    result = grade_class(lms.write_download(tmp_path, "blackboard", students), tmp_path / "out", *options)
    assert {id: (each["score"], each["late_days"]) for id, each in result["students"].items()} == {
        "tardy": (16, 2),
        "excused": (5, 0),
    }
    page = (tmp_path / "out" / result["students"]["excused"]["feedback"]).read_text(encoding="utf-8")
    assert "scaled by the head size" in page and "model&#39;s width" not in page


def test_one_students_trouble_costs_nobody_else_anything(tmp_path):
    path = class_of(
        tmp_path,
        chatty=with_lines('print(\'\\x1b[2J{"status": "fail"}\' * 1000)'),
        endless=with_lines("while True: pass"),
        exits=with_lines("import os; os._exit(0)"),
        imports=with_lines("import package_that_is_not_there"),
        waits=with_lines("import time; time.sleep(600)"),
        zright=RIGHT,
    )
    options = assignment(tmp_path, "[limits]\ncpu_seconds = 1\nwall_seconds = 6")
    result = grade_class(path, tmp_path / "out", *options)
    students = result["students"]
    assert [student["score"] for student in students.values()] == [10, 0, 0, 0, 0, 10]
    assert [kinds(students[id]) for id in ("exits", "imports", "waits")] == [["stopped"], ["import"], ["stopped"]]
    assert {entry["id"] for entry in result["needs_attention"]} == {"endless", "exits", "imports", "waits"}
    with closing(sqlite3.connect(tmp_path / "out" / output.STORE)) as store:
        # What may have been the machine's doing is not kept, so that it is tried again.
        assert store.execute("SELECT count(*) FROM results").fetchone()[0] <= 3


@pytest.mark.parametrize("stop", [signal.SIGINT, pytest.param(signal.SIGKILL, marks=pytest.mark.thorough)])
def test_a_stopped_run_goes_on_to_the_same_csv(tmp_path, stop):
    psutil = pytest.importorskip("psutil")
    work = {f"s{n:02}": with_lines(f"import time; time.sleep(0.2)\n{'1 / 0' * (n % 2)} # {n}") for n in range(12)}
    path, out, options = class_of(tmp_path, **work), tmp_path / "out", [*assignment(tmp_path), "--jobs", "1"]
    with subprocess.Popen([*COMMAND, "grade", path, "--out", out, *options], stderr=subprocess.DEVNULL) as run:
        wait_until(lambda: len(list(out.glob("feedback/*"))) >= 3)
        family = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(stop)
    assert run.returncode in (130, -signal.SIGKILL) and not (out / "grades.csv").exists()
    wait_until(lambda: not [each for each in family if each.is_running() and each.status() != "zombie"])
    result = grade_class(path, out, *options)
    assert 3 <= int(result["printed"].partition("(")[2].split()[0]) < 12
    rows = [(row["id"], row["score"], row["flags"]) for row in rows_of(out / "grades.csv")]
    assert rows == [(f"s{n:02}", "0", "error") if n % 2 else (f"s{n:02}", "10", "") for n in range(12)]


def test_only_what_changed_is_regraded_and_an_edited_output_is_kept(tmp_path):
    path = class_of(tmp_path, first=RIGHT, second=with_lines("1 / 0"))
    out, options = path / "grades", assignment(tmp_path)
    grade_class(path, out, *options)
    (out / "grades.csv").write_text("my own notes")
    (path / "second" / COUNT).write_bytes(RIGHT[COUNT] + b"# put right\n")
    result = grade_class(path, out, *options)
    assert "(1 unchanged)" in result["printed"] and "grades.yours-1.csv" in result["printed"]
    assert [student["score"] for student in result["students"].values()] == [10, 10]
    assert (out / "grades.yours-1.csv").read_text() == "my own notes"
    reweighted = grade_class(path, out, *assignment(tmp_path, exercises="step6 = 3"))
    assert "(2 unchanged)" in reweighted["printed"] and reweighted["students"]["first"]["score"] == 3


def test_a_fault_of_the_graders_is_not_a_zero(tmp_path, monkeypatch):
    from click.testing import CliRunner

    from gptkata.grader.commands.grade import command

    real = PrivateHost.grade

    def failing(host, request):
        if b"unlucky" in request.submission.files[COUNT]:
            raise GraderFault("Traceback\nKeyError: secret")
        return real(host, request)

    monkeypatch.setattr(PrivateHost, "grade", failing)
    path = class_of(tmp_path, fine=RIGHT, unlucky=with_lines("# unlucky"))
    arguments = [path, "--out", tmp_path / "out", "--json", "--jobs", 1, *assignment(tmp_path)]
    done = CliRunner().invoke(command, list(map(str, arguments)))
    fine, unlucky = json.loads(done.stdout)["students"]
    assert (done.exit_code, fine["score"], unlucky["score"], kinds(unlucky)) == (3, 10, None, ["fault"])
    page = (tmp_path / "out" / unlucky["feedback"]).read_text(encoding="utf-8")
    assert "not a zero" in page and "secret" not in page


def test_a_system_that_cannot_confine_is_refused_unless_asked(tmp_path):
    (tmp_path / "landlock.py").write_text("raise OSError('Function not implemented')")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])}
    trace = tmp_path / "ran"
    path = class_of(tmp_path, one=with_lines(f"open({str(trace)!r}, 'w')"), two=RIGHT)
    options = [*assignment(tmp_path), "--jobs", 1]
    refused = gptkata("grade", path, "--out", tmp_path / "out", *options, env=environment)
    assert refused.returncode == 2 and "--unconfined" in refused.stderr and not trace.exists()
    result = grade_class(path, tmp_path / "out", *options, "--unconfined", env=environment)
    assert trace.exists() and result["needs_attention"][-1]["flag"] == "unconfined"


def test_where_the_solutions_fail_nobody_is_marked(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(IN_WORKERS_ONLY)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])}
    path = class_of(tmp_path, one=as_bytes(SOLUTIONS))
    done = gptkata(
        "grade", path, "--out", tmp_path / "out", *assignment(tmp_path, exercises="step3 = 1"), env=environment
    )
    assert done.returncode == 3 and "the solution to step3 fails here" in done.stderr
    assert not (tmp_path / "out" / "grades.csv").exists()


def test_packages_on_pythonpath_can_be_imported_and_own_folders_there_cannot(tmp_path):
    lms.write_files(
        tmp_path, {"installed/extra.py": b"", "installed/extra-1.dist-info/METADATA": b"", "own/key.py": b""}
    )
    folders = [str(tmp_path / "installed"), str(tmp_path / "own"), os.environ.get("PYTHONPATH", "")]
    path = class_of(tmp_path, one=with_lines("import extra"), two=with_lines("import key"))
    result = grade_class(
        path, tmp_path / "out", *assignment(tmp_path), env=os.environ | {"PYTHONPATH": os.pathsep.join(folders)}
    )
    assert [student["score"] for student in result["students"].values()] == [10, 0]


def test_two_runs_cannot_share_a_folder(tmp_path):
    with output.opened(tmp_path / "out"):
        done = gptkata("grade", class_of(tmp_path, one=RIGHT), "--out", tmp_path / "out", *assignment(tmp_path))
    assert done.returncode == 2 and "Another `gptkata grade`" in done.stderr


def test_results_stored_in_format_1_still_open(tmp_path):
    with closing(sqlite3.connect(tmp_path / output.STORE)) as connection:
        connection.executescript((Path(__file__).parent / "stored" / "grades-1.sql").read_text())
        work, grader = connection.execute("SELECT work, grader FROM results").fetchone()
    with output.opened(tmp_path) as opened:
        [step] = opened.recall(work, grader).steps
    assert (step.id, step.status, list(step.mistakes)) == ("step6", "fail", ["count-no-final-norm"])


def test_independent_answers_are_no_lead_and_a_disguised_copy_is():
    from gptkata.grader.modes.classroom.similarity import Similarity
    from gptkata.grader.results.classroom import Student

    disguised = {
        name: "# my own work\n" + text.replace("self", "this").replace("logits", "scores_out")
        for name, text in STYLES[2].items()
    }
    stubs = {kata.file: kata.stub.read_text() for kata in core_track()}
    similarity = Similarity(core_track())
    for number, files in enumerate([*STYLES[1:], disguised, stubs, stubs]):
        similarity.add(Student(str(number), ""), Submission(as_bytes(files)))
    assert [(lead.student.id, lead.other and lead.other.id) for lead in similarity.leads()] == [
        ("1", str(len(STYLES) - 1))
    ]


@pytest.mark.thorough
def test_twins_in_a_first_run_are_not_called_unchanged(tmp_path):
    path = class_of(tmp_path, **{f"twin{n}": RIGHT for n in range(5)})
    assert "unchanged" not in grade_class(path, tmp_path / "out", "--jobs", 1, *assignment(tmp_path))["printed"]


def test_a_file_name_in_an_error_stays_text(tmp_path):
    done = gptkata("grade", lms.write_files(tmp_path / "zoe", {"\x1b]0;title\a.pdf": b""}), "--out", tmp_path / "out")
    assert done.returncode == 2 and r"\x1b]0;title\x07.pdf" in done.stderr


@pytest.mark.thorough
def test_a_name_that_the_locale_cannot_spell_still_gets_a_page(tmp_path):
    path = class_of(tmp_path, Zoë=RIGHT, one=RIGHT)
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = grade_class(path, tmp_path / "out", "--jobs", 1, *assignment(tmp_path), env=os.environ | ascii_only)
    assert (tmp_path / "out" / result["students"]["Zoë"]["feedback"]).is_file()
