import json
import os
import shutil
import stat
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support import COMMAND, SOLUTIONS, edited, gptkata, wait_until, write_workspace

from gptkata.grader.engine import warm
from gptkata.grader.engine.kata import KIT
from gptkata.grader.engine.request import Request
from gptkata.grader.engine.submission import Submission

pytestmark = pytest.mark.skipif(not warm.CAN_FORK, reason="there is no background host without fork")


@pytest.fixture(autouse=True)
def no_host_yet(monkeypatch, workspace):
    runtime = tempfile.mkdtemp(prefix="gk")
    monkeypatch.setenv("XDG_RUNTIME_DIR", runtime)
    monkeypatch.chdir(write_workspace(workspace, SOLUTIONS))
    yield
    warm.stop()
    shutil.rmtree(runtime)


def pid():
    return json.loads(gptkata("server", "--json").stdout)["pid"]


def gone(processes):
    return not any(each.is_running() and each.status() != "zombie" for each in processes)


def test_one_private_host_serves_terminals_that_start_at_once_and_can_be_stopped(workspace):
    with ThreadPoolExecutor() as terminals:
        assert [done.returncode for done in terminals.map(lambda step: gptkata("check", step), "236")] == [0, 0, 0]
    host = psutil.Process(pid())
    mine = [
        p for p in psutil.process_iter() if p.pid != host.pid and p.name() == host.name() and p.ppid() == host.ppid()
    ]
    assert not [p for p in mine if any(warm.socket_path() == c.laddr for c in p.net_connections("unix"))]
    assert stat.S_IMODE(os.stat(os.path.dirname(warm.socket_path())).st_mode) == 0o700
    family = [host, *host.children(recursive=True)]
    assert not host.net_connections("inet")
    assert "Stopped" in gptkata("server", "stop").stdout
    wait_until(lambda: gone(family))
    assert pid() is None


def test_it_sees_each_edit_keeps_no_state_and_survives_a_kill(workspace):
    path = workspace / "step2_mask.py"
    before = path.stat()
    assert gptkata("check", "2").returncode == 0
    path.write_text(SOLUTIONS[path.name].replace("tril", "triu"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))  # same size, same time
    assert gptkata("check", "2").returncode == 1
    path.write_text(SOLUTIONS[path.name] + "assert not hasattr(torch, 'seen')\ntorch.seen = True\n")
    assert [gptkata("check", "2").returncode for _ in range(2)] == [0, 0]

    host = psutil.Process(first := pid())
    for spare in host.children()[0].children():
        spare.kill()
    assert gptkata("check", "2").returncode == 0
    host.children()[0].kill()
    assert gptkata("check", "2", "3", "4").returncode == 0
    psutil.Process(second := pid()).kill()
    assert gptkata("check", "2").returncode == 0
    assert len({first, second, pid()}) == 3


def test_none_is_started_when_cold_in_ci_or_in_a_folder_that_others_can_open():
    assert gptkata("check", "6", "--cold").returncode == 0
    assert gptkata("check", "6", env=os.environ | {"CI": "true"}).returncode == 0
    assert pid() is None
    folder = os.path.dirname(warm.socket_path())
    os.chmod(folder, 0o777)
    assert gptkata("check", "6").returncode == 0
    assert os.listdir(folder) == []


def test_it_exits_when_idle(monkeypatch):
    monkeypatch.setattr(warm, "IDLE_SECONDS", 1)
    warm.grade(Request(["step6"], Submission()))
    host = psutil.Process(warm.status()["pid"])
    wait_until(lambda: gone([host]))


def test_it_replaces_itself_when_the_kit_changes(tmp_path, monkeypatch):
    copy = tmp_path / "site" / "gptkata"
    shutil.copytree(KIT, copy, ignore=shutil.ignore_patterns(".*", "tests", "workspace", "build"))
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))
    try:
        assert gptkata("check", "6").returncode == 0
        solution = copy / "solutions" / "step6_params.py"
        solution.write_text(solution.read_text().replace("d = width", "d = width + 1"))
        assert gptkata("check", "6").returncode == 1
    finally:
        gptkata("server", "stop")


def test_ctrl_c_stops_the_worker_and_leaves_the_host_ready(workspace):
    assert gptkata("check", "6").returncode == 0
    host = psutil.Process(pid())
    write_workspace(workspace, edited("step6", ("    d = width", "    while True: pass\n    d = width")))
    with subprocess.Popen([*COMMAND, "check", "6"], stderr=subprocess.PIPE) as command:
        busy = wait_until(lambda: [each for each in host.children()[0].children() if each.cpu_times().user > 0.5])
        command.send_signal(2)
        assert command.wait() == 130
    wait_until(lambda: gone(busy), seconds=3)
    assert gptkata("check", "2").returncode == 0 and pid() == host.pid
