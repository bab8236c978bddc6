"""A command's side of the conversation with a host."""

import json
import os
import sys
from pathlib import Path
from typing import IO, Any, Self
lazy import subprocess
lazy import tempfile

from gptkata.grader.engine.request import Request, as_line
from gptkata.grader.results import GraderFault, RunResult

CAN_FORK = hasattr(os, "fork")
# Workers inherit the host's memory, so it is given no more of the environment than Python and torch need.
_INHERITED = """PATH HOME USERPROFILE APPDATA SYSTEMROOT TMPDIR TEMP TMP LANG LC_ALL LC_CTYPE PYTHONPATH PYTHONHOME
    PYTHONUSERBASE PYTHONNOUSERSITE LD_LIBRARY_PATH DYLD_LIBRARY_PATH OPENBLAS_CORETYPE""".split()
_FIXED = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}


class HostGone(Exception):
    pass


def start_host(settings: dict[str, Any], **streams: Any) -> subprocess.Popen[bytes]:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "gptkata.grader.engine.host", json.dumps(settings)],
        env=environment | _FIXED | {"PYTHONHASHSEED": "0"},
        cwd=os.path.abspath(os.sep),  # it must neither import from the workspace nor keep it in use
        start_new_session=True,  # Ctrl-C is for the command, which then tells the host
        **streams,
    )


def ask(messages: IO[bytes], replies: IO[bytes], message: dict[str, Any]) -> dict[str, Any]:
    try:
        messages.write(as_line(message))
        messages.flush()
        line = replies.readline()
    except OSError:
        raise HostGone from None
    if not line.endswith(b"\n"):
        raise HostGone
    reply: dict[str, Any] = json.loads(line)
    if "fault" in reply:
        raise GraderFault(reply["fault"])
    return reply


class PrivateHost:
    """A host that belongs to this process and ends with it. It takes one request at a time."""

    def __init__(
        self,
        spares: int = 0,
        fork: bool = CAN_FORK,
        private_katas: Path | None = None,
        steps_at_once: int | None = None,
        as_nobody: bool = False,
    ) -> None:
        self.log = tempfile.TemporaryFile()
        settings = {"spares": spares, "fork": fork, "private_katas": private_katas and str(private_katas.resolve())}
        settings |= {"steps_at_once": steps_at_once, "as_nobody": as_nobody}
        self.process = start_host(settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log)

    def ask(self, message: dict[str, Any]) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        try:
            return ask(self.process.stdin, self.process.stdout, message)
        except HostGone:
            self.log.seek(0)
            log = self.log.read().decode(errors="replace")[-2000:]
            raise GraderFault(f"The grading process stopped.\n{log}") from None

    def grade(self, request: Request) -> RunResult:
        return RunResult.from_dict(self.ask({"ask": "grade", "request": request.to_dict()})["result"])

    def confinement_obstacle(self) -> str | None:
        """Why this system can't confine a worker, or None if it can."""
        obstacle: str | None = self.ask({"ask": "status"})["unconfined"]
        return obstacle

    def abandon(self) -> None:
        """From any thread: end it now. A request in progress gets a GraderFault, and its forker clears up."""
        self.process.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.communicate()  # closes its input, which is its cue to clear up and leave
        self.log.close()
