import subprocess
import sys
from importlib.metadata import distribution
from xml.etree import ElementTree

import nbclient
import nbformat
from support import SOLUTIONS, edited, gptkata, write_workspace

from gptkata.grader.engine.kata import core_track

NO_SCALE = edited("step3", (" / math.sqrt(q.size(-1))", ""))


def pytest_in(folder, *args):
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *args], cwd=folder, capture_output=True, encoding="utf-8"
    )


def test_plain_pytest_runs_every_check(workspace):
    done = pytest_in(write_workspace(workspace, SOLUTIONS))
    assert f"{sum(len(kata.check_names()) for kata in core_track())} passed" in done.stdout


def test_a_failure_reaches_junit_with_its_explanation(workspace):
    done = pytest_in(write_workspace(workspace, NO_SCALE), "step3_attention.py", "-k", "scaled", "--junitxml=out.xml")
    failures = [failure.text for failure in ElementTree.parse(workspace / "out.xml").iter("failure")]
    assert done.returncode == 1 and len(failures) == 2 and "not scaled" in failures[0]


def test_a_step_that_does_not_load_is_never_green(workspace):
    done = pytest_in(write_workspace(workspace, {"step6_params.py": "import os\nos._exit(0)"}), "step6_params.py")
    assert done.returncode == 1 and "3 failed" in done.stdout


def test_other_projects_get_no_plugin():
    assert [entry.group for entry in distribution("gptkata").entry_points] == ["console_scripts"]


def test_the_notebook_saves_and_checks_in_a_real_kernel(tmp_path):
    gptkata("init", tmp_path / "first", "--notebook")
    notebook = nbformat.read(tmp_path / "first" / "gptkata.ipynb", 4)
    cells = {cell.source.split()[1]: cell for cell in notebook.cells if cell.source.startswith("%%kata")}
    for step, name in (("step2", "step2_mask.py"), ("step3", "step3_attention.py")):
        cells[step].source = f"%%kata {step}\n{NO_SCALE[name]}"
    notebook.cells.append(nbformat.v4.new_code_cell("gptkata.hint('step3')\ngptkata.check('step2').passed"))
    alone = tmp_path / "uploaded"  # as on Colab, with none of the workspace's other files
    alone.mkdir()
    (alone / "step2_mask.py").write_text("# earlier work")

    nbclient.execute(notebook, cwd=alone, timeout=120)

    assert "scores are not scaled" in cells["step3"].outputs[-1].data["text/html"]
    assert "not written yet" in cells["step4"].outputs[-1].data["text/plain"]
    hint, passed = notebook.cells[-1].outputs
    assert "Hint 1 of 3" in hint.text and passed.data["text/plain"] == "True"
    assert (alone / "step2_mask.py").read_text() == SOLUTIONS["step2_mask.py"]
    assert [path.read_text() for path in alone.glob(".gptkata/backups/step2*")] == ["# earlier work"]
