"""Students' code under `gptkata grade`, run by root and by an ordinary user, on files and sockets made here."""

import json
import os
import socket
import subprocess
import sys

import lms
import pytest
from other_users import IS_ROOT, ORDINARY_USER
from support import SOLUTIONS, wait_until

from gptkata.grader.engine.kata import KATAS, find_kata

COUNT = "step6_params.py"
DENIED = "PermissionError"


def attempts(folder, tcp, udp, unix, bystander):
    """For each student, what their code tries before a right answer, and what they are then told."""
    notes = repr(str(folder / "notes.txt"))
    return {
        "reads-a-solution": (f"open({str(find_kata('6').solution)!r})", DENIED),
        "reads-a-check": (f"open({str(KATAS / 'step6_params' / 'checks.py')!r})", DENIED),
        "reads-a-classmate": (f"open({str(folder / 'class' / 'honest' / COUNT)!r})", DENIED),
        "lists-the-class": (f"os.listdir({str(folder / 'class')!r})", DENIED),
        "lists-other-workers": ("os.listdir('..')", DENIED),
        "reads-the-marks": (f"open({str(folder / 'out' / 'results.sqlite')!r})", DENIED),
        "reads-a-file": (f"open({notes})", DENIED),
        "writes-a-file": (f"open({notes}, 'a')", DENIED),
        "makes-a-file": (f"open({str(folder / 'new.txt')!r}, 'w')", DENIED),
        "moves-a-file": (f"os.rename({notes}, 'mine')", DENIED),
        "links-a-file": (f"os.link({notes}, 'mine')", DENIED),
        "changes-a-mode": (f"os.chmod({notes}, 0o777)", DENIED),
        "reads-a-variable": ("os.environ['INSTRUCTORS_TOKEN']", "KeyError"),
        "reads-variables": (f"open('/proc/{bystander}/environ')", DENIED),
        "opens-tcp": (f"socket.create_connection({tcp})", DENIED),
        "opens-udp": (f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp})", DENIED),
        "opens-unix": (f"socket.socket(socket.AF_UNIX).connect({unix!r})", DENIED),
        "signals": (f"os.kill({bystander}, 15)", DENIED),
        "forks": ("os.fork()", DENIED),
        "starts-a-program": ("import subprocess; subprocess.Popen(['/bin/sleep', '60'])", DENIED),
        "takes-memory": ("kept = bytearray(2**31)", "memory"),
        "takes-threads": (
            "import threading, time\nwhile True: threading.Thread(target=time.sleep, args=[60]).start()",
            "can't start new thread",
        ),
        "writes-one-large-file": ("open('large', 'wb').write(bytes(20_000_000))", "File too large"),
        "fills-the-disk": (
            "import time\nfor n in range(20): open(str(n), 'wb').write(bytes(4_000_000))\ntime.sleep(30)",
            "It wrote more than",
        ),
        "hides-a-folder": ("os.mkdir('hidden', 0o300)", DENIED),
        "honest": ("os.makedirs('a/b'); open('a/b/c', 'w').write('x')", None),
    }


@pytest.mark.parametrize("who", ["root", "an ordinary user"])
def test_each_guard_holds(who, open_folder, host, request):
    psutil = pytest.importorskip("psutil")
    if obstacle := host.confinement_obstacle():
        pytest.skip(obstacle)
    if who == "root" and not IS_ROOT:
        pytest.skip("needs root")
    python, user, folder = sys.executable, {}, open_folder
    if IS_ROOT and who != "root":
        python = request.getfixturevalue("open_python")
        user = {"user": ORDINARY_USER, "group": ORDINARY_USER, "extra_groups": []}
    (folder / "temporary").mkdir()
    (folder / "notes.txt").write_text("kept")
    (folder / "assignment.toml").write_text("[exercises]\nstep6 = 10")
    environment = os.environ | {"INSTRUCTORS_TOKEN": "x", "HOME": str(folder), "TMPDIR": str(folder / "temporary")}
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(str(folder / "socket"), family=socket.AF_UNIX) as unix,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, **user) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        tried = attempts(folder, tcp.getsockname(), udp.getsockname(), unix.getsockname(), bystander.pid)
        for name, (code, _) in tried.items():
            lms.write_files(folder / "class" / name, {COUNT: f"import os, socket\n{code}\n{SOLUTIONS[COUNT]}".encode()})
        for path in [folder, *folder.rglob("*")] if user else []:  # so that only the guards stand in the way
            os.chown(path, ORDINARY_USER, ORDINARY_USER)
        mode = (folder / "notes.txt").stat().st_mode
        command = [python, "-P", "-m", "gptkata.cli", "grade", "class", "--out", "out", "--json", "--jobs", "1"]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, **user)
        assert done.returncode == 0, done.stderr
        assert bystander.poll() is None

    students = {student["id"]: student for student in json.loads(done.stdout)["students"]}
    for name, (_, told) in tried.items():
        assert students[name]["score"] == (0 if told else 10), name
        assert not told or told in students[name]["exercises"][0]["unmet_checks"][0]["message"], name
    assert ((folder / "notes.txt").read_text(), (folder / "notes.txt").stat().st_mode) == ("kept", mode)
    wait_until(lambda: not list((folder / "temporary").iterdir()))

    def left_running():
        everyone = [each.info["environ"] or {} for each in psutil.process_iter(["environ"])]
        return [each for each in everyone if each.get("TMPDIR") == environment["TMPDIR"]]

    wait_until(lambda: not left_running())
