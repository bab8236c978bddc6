import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from click.testing import CliRunner
from support import COMMAND, SOLUTIONS, edited, gptkata, wait_until, write_workspace

from gptkata.cli import main
from gptkata.grader.engine import warm
from gptkata.grader.engine.client import PrivateHost
from gptkata.grader.engine.request import Request
from gptkata.grader.engine.submission import MAX_FILE_BYTES, Submission
from gptkata.grader.results import GraderFault

BY_WIDTH = edited("step3", ("attention(q, k, v, mask)\n", "attention(q / h**0.5, k, v, mask)\n"))
LOOPS = edited("step2", ("    return torch.ones", "    while True: pass\n    return torch.ones"))


def test_json_follows_the_contract(workspace):
    write_workspace(workspace, BY_WIDTH)
    done = gptkata("check", "step3", "--seed", 7, "--json", cwd=workspace)
    report = json.loads(done.stdout)
    assert (done.returncode, report["schema"], report["seed"]) == (1, 1, 7)
    [step] = report["steps"]
    [failed] = [check for check in step["checks"] if check["status"] == "fail"]
    assert (step["id"], step["status"], step["uses"]) == ("step3", "fail", {"step2": "yours"})
    assert (failed["name"], failed["mistake"]) == ("scores are scaled by the head size", "scale-by-width")
    assert "√24" in failed["message"]


def test_the_whole_track_passes_in_any_folder_and_leaves_it_as_it_was(tmp_path):
    for name, text in SOLUTIONS.items():
        (tmp_path / name).write_text(text)
    done = gptkata("check", "--dir", tmp_path)
    assert done.returncode == 0 and "8 of 8 steps pass" in done.stdout and "\x1b" not in done.stdout
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == SOLUTIONS


def test_a_step_has_several_names_and_the_workspace_is_found_from_below(workspace):
    (workspace / "notes").mkdir()
    names = ["step3", "3", "attention", workspace / "step3_attention.py"]
    done = gptkata("check", *names, "--json", cwd=workspace / "notes")
    assert [step["id"] for step in json.loads(done.stdout)["steps"]] == ["step3"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check"], "gptkata init"),
        (["check", "atention"], "Did you mean 'attention'?"),
        (["check", "step9"], "gptkata list"),
        (["check", "--dir", "nowhere"], "does not exist"),
        (["chek"], "Did you mean 'check'?"),
    ],
)
def test_a_wrong_call_exits_with_2(tmp_path, arguments, words):
    done = gptkata(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr


def test_a_fault_of_the_graders_own_exits_with_3(workspace, monkeypatch):
    def broken(request, cold):
        raise GraderFault("out of order")

    monkeypatch.setattr(warm, "grade", broken)
    done = CliRunner().invoke(main, ["check", "--dir", str(workspace)])
    assert done.exit_code == 3 and "says nothing about your answer" in done.output


def test_a_broken_step_leaves_the_others_intact(workspace):
    broken = {"step2_mask.py": "import os\nos._exit(0)", "step6_params.py": "#" * (MAX_FILE_BYTES + 1)}
    steps = json.loads(gptkata("check", "--json", cwd=write_workspace(workspace, SOLUTIONS | broken)).stdout)["steps"]
    assert [step["id"] for step in steps if step["status"] != "pass"] == ["step2", "step6"]
    assert "256 KB" in steps[5]["checks"][0]["message"]


def test_prints_cannot_drive_the_terminal_and_a_plain_one_gets_no_crash(workspace):
    write_workspace(workspace, {"step6_params.py": "print('\\x1b[2J')\n1 / 0"})
    assert "| \\x1b[2J" in gptkata("check", "6", cwd=workspace).stdout
    done = gptkata("check", "1", cwd=workspace, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 1 and "not written yet" in done.stdout


def test_the_report_has_its_pictures_and_never_replaces_an_answer(workspace):
    write_workspace(workspace, BY_WIDTH)
    gptkata("check", "--report", "report.html", cwd=workspace)
    page = (workspace / "report.html").read_text(encoding="utf-8")
    assert all(title in page for title in ("causal_mask(6)", "Attention weights", "Overfitting", "Parameters by part"))
    assert gptkata("check", "--report", "step1_tokenizer.py", cwd=workspace).returncode == 2


def test_init_never_overwrites(tmp_path):
    (tmp_path / "step3_attention.py").write_text("mine")
    assert "wrote 7 stubs" in gptkata("init", tmp_path).stdout
    assert (tmp_path / "step3_attention.py").read_text() == "mine"


def test_the_commands_own_process_never_imports_torch(workspace):
    code = "import sys, gptkata.cli as c; c.main(['check', '2'], standalone_mode=False); print('torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=workspace, capture_output=True, encoding="utf-8")
    assert done.stdout.endswith("False\n")


@pytest.mark.parametrize("module", ["training.running", "training.trained", "gpt2.writing"])
def test_bad_input_can_be_refused_before_torch_is_imported(module):
    code = f"import sys, gptkata.grader.modes.{module}; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_interrupting_a_cold_check_leaves_no_process(workspace, how):
    write_workspace(workspace, LOOPS)
    with psutil.Popen([*COMMAND, "check", "2", "--cold"], cwd=workspace, stderr=subprocess.PIPE) as command:
        family = wait_until(lambda: len(found := command.children(recursive=True)) == 3 and found)
        command.send_signal(how)
        assert b"Traceback" not in command.stderr.read()
    wait_until(lambda: not any(each.is_running() and each.status() != "zombie" for each in family))


def test_workers_can_be_spawned_where_there_is_no_fork():
    files = {name: text.encode() for name, text in BY_WIDTH.items()}
    with PrivateHost(spares=1, fork=False) as host:
        steps = host.grade(Request(["step2", "step3"], Submission(files))).steps
    assert [(step.status, list(step.mistakes)) for step in steps] == [("pass", []), ("fail", ["scale-by-width"])]
