"""The autograder zip, run in the folder layout that Gradescope documents."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import lms
import pytest
from classes import as_bytes
from other_users import IS_ROOT
from support import SOLUTIONS, edited, gptkata, wait_until

COUNT = "step6_params.py"
LATE = "[late]\ndue = 2027-02-01T23:59:00-05:00\npercent_per_day = 10\n"


class Container:
    def __init__(self, root, python, assignment, files):
        self.root = root
        (root / "made.toml").write_text(assignment)
        assert gptkata("gradescope", "--assignment", "made.toml", cwd=root).returncode == 0
        self.bundle = zipfile.ZipFile(root / "autograder.zip")
        self.bundle.extractall(root / "source")
        shutil.copy(root / "source" / "run_autograder", root)
        (root / "run_autograder").chmod(self.bundle.getinfo("run_autograder").external_attr >> 16)
        (root / "submission").mkdir()
        lms.write_files(root / "submission", files)
        about = {"created_at": "2027-02-01T21:30:00.000000-08:00", "users": [{"email": "one@example.edu", "id": 1}]}
        (root / "submission_metadata.json").write_text(json.dumps(about))
        self.options = {"cwd": root, "env": os.environ | {"GPTKATA_PYTHON": str(python)}}

    @property
    def results(self):
        return json.loads((self.root / "results" / "results.json").read_bytes())

    def run(self):
        subprocess.run(["./run_autograder"], check=True, timeout=300, **self.options)
        return self.results


@pytest.fixture
def container(open_folder, request):
    python = request.getfixturevalue("open_python") if IS_ROOT else sys.executable
    return lambda assignment, files: Container(open_folder, python, assignment, files)


def test_the_core_track_is_graded_with_lateness_and_the_mistake_named(container):
    files = as_bytes(edited("step3", ("math.sqrt(q.size(-1))", "math.sqrt(q.size(-1) * q.size(-3))")))
    made = container(LATE, lms.zipped_on_a_mac(lms.with_browser_suffixes(files)))
    assert {"setup.sh", "run_autograder"} <= set(made.bundle.namelist())
    last_of_setup = (
        made.bundle.read("setup.sh").decode().splitlines()[-1].replace("$home/venv/bin/python", "$GPTKATA_PYTHON")
    )
    assert b"solutions pass" in subprocess.check_output(
        f"source=$PWD/source; {last_of_setup}", shell=True, **made.options
    )
    results = made.run()
    assert [test["status"] for test in results["tests"]] == ["passed"] * 2 + ["failed"] + ["passed"] * 5
    assert "model's width" in " ".join(results["tests"][2]["output"].split())
    assert results["score"] == round(0.9 * sum(test["score"] for test in results["tests"]), 2)
    assert "less 10% for being late" in results["output"] and not results["extra_data"]["grader_fault"]


@pytest.mark.skipif(not IS_ROOT, reason="Gradescope runs it as root")
def test_without_landlock_the_worker_is_nobody_and_shut_out(container, open_folder):
    secrets = [open_folder / name for name in (f"source/gptkata/solutions/{COUNT}", "results/results.json")]
    files = {
        COUNT: f"import os\nassert os.getuid() == 65534\n{SOLUTIONS[COUNT]}",
        "step1_tokenizer.py": f"open({str(secrets[0])!r})\n{SOLUTIONS['step1_tokenizer.py']}",
        "step2_mask.py": f"open({str(secrets[1])!r}, 'w')\n{SOLUTIONS['step2_mask.py']}",
        "step7_train.py": f"import torch\nkept = torch.ones(100_000_000)\n{SOLUTIONS['step7_train.py']}",
    }
    made = container("[exercises]\nstep1 = 1\nstep2 = 2\nstep6 = 4\nstep7 = 8", as_bytes(files))
    (open_folder / "source" / "landlock.py").write_text("raise OSError('Function not implemented')")
    results = made.run()
    assert results["score"] == 4
    assert ["PermissionError" in test["output"] for test in results["tests"]] == [True, True, False, False]
    assert "memory" in results["tests"][3]["output"]


@pytest.mark.parametrize("broken", ["assignment.toml", "gptkata/__init__.py"])
def test_a_broken_image_writes_results_that_say_so(container, broken):
    made = container("", as_bytes(SOLUTIONS))
    (made.root / "source" / broken).write_text("not valid (")
    results = made.run()
    assert results["score"] == 0 and results["extra_data"]["grader_fault"]
    assert "says nothing about your work" in results["output"]


def test_an_empty_submission_is_told_what_is_missing(container):
    results = container("", {"essay.docx": b"PK"}).run()
    assert results["score"] == 0 and "essay.docx" in results["output"] and not results["extra_data"]["grader_fault"]


def test_a_run_that_is_killed_leaves_the_marks_so_far(container):
    files = {"step2_mask.py": SOLUTIONS["step2_mask.py"], COUNT: f"import time; time.sleep(99)\n{SOLUTIONS[COUNT]}"}
    made = container("[exercises]\nstep2 = 3\nstep6 = 4", as_bytes(files))
    with subprocess.Popen(["./run_autograder"], start_new_session=True, **made.options) as run:
        path = made.root / "results" / "results.json"
        wait_until(lambda: path.exists() and "step2_mask.py" in path.read_text())
        os.killpg(run.pid, 9)
    assert made.results["score"] == 3 and "NOT FULLY GRADED" in made.results["output"]


def test_a_due_date_with_no_time_zone_is_refused_before_the_upload(tmp_path):
    (tmp_path / "assignment.toml").write_text("[late]\ndue = 2027-02-01T23:59:00")
    done = gptkata("gradescope", cwd=tmp_path)
    assert done.returncode == 2 and "late.due" in done.stderr and not (tmp_path / "autograder.zip").exists()
