"""Two ways to start a worker: forked from a process that has imported only torch, or spawned where there is no fork."""

import contextlib
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NoReturn

from gptkata.grader.engine.worker import serve

_ORDER_BYTES = 4096


@dataclass
class Process:
    orders: IO[bytes]
    replies: IO[bytes]
    kill: Callable[[], None]


class Spawner:
    def __init__(self) -> None:
        self.children: list[subprocess.Popen[bytes]] = []

    def start(self, scratch: Path, log: Path, prepare: bool) -> Process:
        with log.open("ab") as errors:
            command = [sys.executable, "-P", "-m", serve.__name__, str(scratch)]
            child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors)
        assert child.stdin and child.stdout
        self.children = [child, *(other for other in self.children if other.poll() is None)]
        return Process(child.stdin, child.stdout, child.kill)

    def is_alive(self) -> bool:
        return True

    def close(self) -> None:
        for child in self.children:
            child.kill()
            child.wait()


class Forker:
    """Must be created before any check or solution is loaded, because workers inherit this process's memory.

    The only way to ask it for a process is a socket pair with no name, which no worker holds.
    """

    def __init__(self, scratch_root: Path) -> None:
        self.control, theirs = socket.socketpair()
        self.lock = threading.Lock()
        self.pid = os.fork()
        if self.pid == 0:
            os.dup2(os.open(os.devnull, os.O_RDWR), 0)
            os.dup2(0, 1)
            os.closerange(3, theirs.fileno())
            os.closerange(theirs.fileno() + 1, 1024)
            _fork_on_demand(theirs, scratch_root)
        theirs.close()

    def _order(self, order: dict[str, object], descriptors: list[int]) -> None:
        socket.send_fds(self.control, [json.dumps(order).encode().ljust(_ORDER_BYTES)], descriptors)

    def start(self, scratch: Path, log: Path, prepare: bool) -> Process:
        (their_orders, orders), (replies, their_replies) = os.pipe(), os.pipe()
        descriptors = [their_orders, their_replies, os.open(log, os.O_WRONLY | os.O_APPEND)]
        try:
            with self.lock:
                self._order({"scratch": str(scratch), "prepare": prepare}, descriptors)
        finally:
            for descriptor in descriptors:
                os.close(descriptor)

        def kill() -> None:
            with self.lock, contextlib.suppress(OSError):
                self._order({"kill": str(scratch)}, [])

        return Process(os.fdopen(orders, "wb"), os.fdopen(replies, "rb"), kill)

    def is_alive(self) -> bool:
        """It never writes to the socket, so anything to read there is its end."""
        return not select.select([self.control], [], [], 0)[0]

    def close(self) -> None:
        self.control.close()
        os.waitpid(self.pid, 0)


def _fork_on_demand(control: socket.socket, scratch_root: Path) -> NoReturn:
    """However the host ends, this process sees its socket close, and then clears up after it."""
    living: dict[str, int] = {}
    dying: list[int] = []  # a child is reaped only once killed, so its pid can't have been reused before
    try:
        while True:
            data, descriptors, _, _ = socket.recv_fds(control, _ORDER_BYTES, 3, socket.MSG_WAITALL)
            if not data:
                break
            order = json.loads(data)
            if "scratch" in order:
                living[order["scratch"]] = _fork_worker(descriptors, Path(order["scratch"]), order["prepare"])
            elif order["kill"] in living:
                dying.append(living.pop(order["kill"]))
                os.kill(dying[-1], signal.SIGKILL)
            dying = [pid for pid in dying if os.waitpid(pid, os.WNOHANG)[0] == 0]
    finally:
        for pid in living.values():
            os.kill(pid, signal.SIGKILL)
        for pid in (*dying, *living.values()):
            os.waitpid(pid, 0)
        shutil.rmtree(scratch_root, ignore_errors=True)
        os._exit(0)


def _fork_worker(descriptors: list[int], scratch: Path, prepare: bool) -> int:
    pid = os.fork()
    if pid == 0:
        try:
            for standard, descriptor in enumerate(descriptors):
                os.dup2(descriptor, standard)
            os.closerange(3, 1024)
            serve.serve(scratch, prepare)
        except BaseException:
            os.write(2, traceback.format_exc().encode())
        finally:
            os._exit(1)
    for descriptor in descriptors:
        os.close(descriptor)
    return pid
