"""The worker's life: shut itself in, load one step, then run each scenario it is sent."""

import faulthandler
import io
import os
import signal
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import torch

from gptkata.grader.engine.worker import confine, forbid, modules, wire  # noqa: F401 (probes can't be imported later)
from gptkata.grader.engine.worker.answer import Answer, write_files
from gptkata.grader.engine.worker.audit import probes  # noqa: F401
from gptkata.grader.engine.worker.optimizers import skip_the_compiler
from gptkata.grader.engine.worker.warm_up import warm_up

PRINT_BYTES = 2000  # kept from each call

skip_the_compiler()  # on import, so that it holds in a host's judge too


class WaitsForInput(BaseException):
    pass


class _NoKeyboard(io.StringIO):
    def readline(self, size: int | None = -1, /) -> NoReturn:
        raise WaitsForInput

    read = readline


class _CappedLog(io.RawIOBase):
    """Takes any amount of printing, so that it never fails an answer, and keeps the start."""

    room = 0

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: Any) -> int:
        if self.room > 0:
            os.write(2, data[: self.room])
            self.room -= len(data)
        return len(data)


@contextmanager
def _time_limit(cpu_seconds: float, wall_seconds: float) -> Iterator[None]:
    """Past either limit, the stack goes to the log and the process ends, even in the middle of C code."""
    faulthandler.dump_traceback_later(wall_seconds, file=2, exit=True)
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, 0)


def _attempt(action: Callable[[], Any], answer: Answer) -> bytes:
    forbid.attempts.clear()
    try:
        value = action()
        if forbid.attempts:
            raise forbid.attempts[0]
        return wire.encode({"value": value})
    except BaseException as error:
        return wire.encode({"crash": answer.describe(error)})


def _take_over_streams() -> _CappedLog:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    log = _CappedLog()
    sys.stdin = _NoKeyboard()
    sys.stdout = sys.stderr = io.TextIOWrapper(log, "utf-8", "backslashreplace", write_through=True)
    sys.breakpointhook = lambda *args, **kwargs: None  # `check --debug` is where they stop
    warnings.simplefilter("ignore")  # they would crowd out the learner's own prints; --debug shows them
    faulthandler.enable(2, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGPROF, 2, all_threads=False, chain=True)
    return log


def serve(scratch: Path, prepare: bool) -> NoReturn:
    """Orders arrive on standard input and replies leave on standard output. Standard error is the log."""
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    log = _take_over_streams()
    os.chdir(scratch)
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if os.name == "nt" and name in os.environ}
    os.environ.clear()
    os.environ.update(kept, HOME=str(scratch), TMPDIR=str(scratch), USER="learner", CUDA_VISIBLE_DEVICES="")
    os.environ.update(TORCHDYNAMO_DISABLE="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")
    torch.set_num_threads = lambda nthreads: None  # each thread would use up memory and CPU time, to no gain
    tempfile.tempdir = str(scratch)
    for hidden in ("gptkata.solutions", "gptkata.grader.katas", "gptkata.grader.engine.judge"):
        sys.modules[hidden] = None  # type: ignore[assignment]
    confine.confine(str(scratch))
    if prepare:
        warm_up()

    try:
        wire.receive(orders)
        wire.send(replies, "ready")
        order = wire.receive(orders)
        if order.get("data_bytes"):
            confine.limit_data(order["data_bytes"])
        write_files(scratch, order["files"])
        answer = Answer(order, scratch, scratch)
        action: Callable[[], Any] = answer.load
        while True:
            log.room = PRINT_BYTES
            with _time_limit(order["cpu_seconds"], order["wall_seconds"]):
                reply = _attempt(action, answer)
            replies.write(reply)
            replies.flush()
            order = wire.receive(orders)
            action = partial(answer.run, order)
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve(Path(sys.argv[1]), prepare=True)
