"""Hands out workers, each used for one step and then destroyed, and watches over them."""

import contextlib
import itertools
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gptkata.grader.engine.host.launchers import Forker, Spawner
from gptkata.grader.engine.worker import confine, wire
from gptkata.grader.results import GraderFault

SCRATCH_BYTES = 32 * 2**20
SCRATCH_ENTRIES = 500  # also keeps nesting within what os.walk can follow
_START_SECONDS = 120
_GRACE_SECONDS = 2  # the worker's own timer goes first, because it can say which line was running
_WATCH_SECONDS = 0.05
_LOG_BYTES = 32 * 1024


class WorkerLost(Exception):
    """The worker gave no usable reply. The argument is `time`, `disk`, `garbled` or `died`."""


class Worker:
    def __init__(self, launcher: Forker | Spawner, scratch: Path, prepare: bool) -> None:
        self.scratch = scratch
        scratch.mkdir()
        # Outside the scratch folder, where the worker can't swap it for a link to something else.
        self.log_path = scratch.with_suffix(".log")
        self.log = self.log_path.open("w+b", buffering=0)
        self.process = launcher.start(scratch, self.log_path, prepare)
        self.deadline = float("inf")
        self.stopped_for = ""

    def send(self, order: dict[str, Any]) -> None:
        self.deadline = time.monotonic() + order["wall_seconds"] + _GRACE_SECONDS
        with contextlib.suppress(OSError):  # a dead worker is noticed when its reply is due
            wire.send(self.process.orders, order)

    def receive(self) -> Any:
        try:
            return wire.receive(self.process.replies)
        except EOFError:
            raise WorkerLost(self.stopped_for or "died") from None
        except Exception:  # the bytes are the learner's to choose, so anything can go wrong in decoding them
            raise WorkerLost("garbled") from None
        finally:
            self.deadline = float("inf")

    def new_output(self) -> str:
        """What was logged since the last time: the start and the end, if there is much."""
        start, end = self.log.tell(), os.fstat(self.log.fileno()).st_size
        data = self.log.read(_LOG_BYTES) or b""
        if end - start > _LOG_BYTES:
            self.log.seek(max(start + _LOG_BYTES, end - _LOG_BYTES))
            data += self.log.read(_LOG_BYTES) or b""
        return data.decode(errors="replace")

    def _fills_disk(self) -> bool:
        size = entries = 0
        for folder, subfolders, files in os.walk(self.scratch):
            entries += len(subfolders) + len(files)
            if entries > SCRATCH_ENTRIES:
                return True
            with contextlib.suppress(OSError):
                size += sum(os.lstat(os.path.join(folder, name)).st_size for name in files)
            # A folder that can't be listed could hide any amount.
            if any(not os.access(os.path.join(folder, name), os.R_OK | os.X_OK) for name in subfolders):
                return True
        return size > SCRATCH_BYTES

    def watch(self, finished: threading.Event, cancelled: threading.Event) -> None:
        """Stop the worker if it breaks a limit, and remove it once it is finished with."""
        while not finished.wait(_WATCH_SECONDS):
            if cancelled.is_set() or time.monotonic() > self.deadline or self._fills_disk():
                self.stopped_for = "disk" if self._fills_disk() else "time"
                self.process.kill()
                finished.wait()
        self.discard()

    def discard(self) -> None:
        self.process.kill()
        for stream in (self.process.orders, self.process.replies, self.log):
            with contextlib.suppress(OSError):
                stream.close()
        shutil.rmtree(self.scratch, ignore_errors=True)
        with contextlib.suppress(OSError):
            self.log_path.unlink()


class Pool:
    def __init__(self, spares: int, fork: bool, as_nobody: bool) -> None:
        self.confinement_obstacle = confine.obstacle()
        self.root = Path(tempfile.mkdtemp(prefix="gptkata-")).resolve()
        if as_nobody:
            confine.as_nobody = True
            self.root.chmod(0o711)
        self.launcher = Forker(self.root) if fork else Spawner()
        self.wanted_spares = spares
        self.spares: list[Worker] = []
        self.numbers = itertools.count()
        self.lock = threading.Lock()

    def _start(self, prepare: bool) -> Worker:
        return Worker(self.launcher, self.root / str(next(self.numbers)), prepare)

    def refill(self) -> None:
        with self.lock:
            while len(self.spares) < self.wanted_spares:
                self.spares.append(self._start(prepare=True))

    def _ready_worker(self) -> Worker:
        while True:
            with self.lock:
                was_spare = bool(self.spares)
                worker = self.spares.pop(0) if was_spare else self._start(prepare=False)
            try:
                # A spare may have been killed while it waited, so ask for a fresh sign of life.
                worker.send({"wall_seconds": _START_SECONDS})
                worker.receive()
                worker.new_output()
                return worker
            except WorkerLost:
                log = worker.new_output()
                worker.discard()
                if not was_spare:
                    raise GraderFault(f"A worker process did not start.\n{log}") from None

    @contextlib.contextmanager
    def worker(self, cancelled: threading.Event) -> Iterator[Worker]:
        worker, finished = self._ready_worker(), threading.Event()
        threading.Thread(target=worker.watch, args=(finished, cancelled), daemon=True).start()
        try:
            yield worker
        finally:
            finished.set()

    def close(self) -> None:
        self.launcher.close()
        shutil.rmtree(self.root, ignore_errors=True)
