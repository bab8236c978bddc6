"""The user's background host, which keeps torch imported between commands."""

import os
import signal
import socket
import stat
import sys
import time
import zlib
from typing import Any
lazy import fcntl
lazy import subprocess

from gptkata.grader.engine.client import CAN_FORK, HostGone, PrivateHost, ask, start_host
from gptkata.grader.engine.kata import KIT, core_track
from gptkata.grader.engine.request import Request
from gptkata.grader.results import RunResult

IDLE_SECONDS = 15 * 60


def is_available() -> bool:
    return CAN_FORK and not os.environ.get("CI")


def socket_path() -> str:
    """One socket for each installation, in a folder that only this user can open."""
    base = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("TMPDIR") or "/tmp"
    folder = os.path.join(os.path.abspath(base), f"gptkata-{os.getuid()}")
    os.makedirs(folder, 0o700, exist_ok=True)
    status = os.lstat(folder)
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private to this user")
    installation = repr((sys.prefix, sys.version, str(KIT), os.environ.get("PYTHONPATH")))
    return os.path.join(folder, f"{zlib.crc32(installation.encode()):08x}")


def _connect(path: str) -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(path)
    except FileNotFoundError, ConnectionRefusedError:
        connection.close()
        return None
    return connection


def _start(path: str) -> socket.socket | None:
    """The socket is bound here and handed over, so that commands can queue on it while torch loads."""
    with open(f"{path}.log", "ab") as log:
        fcntl.flock(log, fcntl.LOCK_EX)  # two terminals at once must start one host
        try:
            if connection := _connect(path):
                return connection
            log.truncate(0)
            if os.path.lexists(path):
                os.unlink(path)
            with socket.socket(socket.AF_UNIX) as listener:
                listener.bind(path)
                listener.listen()
                descriptor = listener.fileno()
                settings = {"spares": len(core_track()), "fork": True, "listener": descriptor}
                streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "pass_fds": [descriptor]}
                host = start_host(settings | {"idle_seconds": IDLE_SECONDS}, **streams)
                host.returncode = 0  # it is meant to outlive this process, so Popen should not warn of that
            return _connect(path)
        finally:
            fcntl.flock(log, fcntl.LOCK_UN)


def _ask(message: dict[str, Any], start: bool) -> dict[str, Any] | None:
    try:
        path = socket_path()
        connection = _connect(path) or (_start(path) if start else None)
        if connection is None:
            return None
        with connection, connection.makefile("rwb") as stream:
            return ask(stream, stream, message)  # type: ignore[arg-type]
    except HostGone, OSError:
        return None


def grade(request: Request, cold: bool = False) -> RunResult:
    """Grade on the background host where there may be one, and otherwise on a host started for the purpose."""
    if is_available() and not cold:
        message = {"ask": "grade", "request": request.to_dict()}
        # A host that was killed or is out of date hangs up, and the second try starts a new one.
        if reply := _ask(message, start=True) or _ask(message, start=True):
            return RunResult.from_dict(reply["result"])
    with PrivateHost() as host:
        return host.grade(request)


def status() -> dict[str, Any] | None:
    return _ask({"ask": "status"}, start=False) if CAN_FORK else None


def stop() -> dict[str, Any] | None:
    """The status of the host that was stopped, if there was one."""
    running = status()
    if running:
        os.kill(running["pid"], signal.SIGTERM)
        while status():
            time.sleep(0.01)
    return running
