"""The judge's conversation with one worker about one step. Nothing in a reply is trusted."""

import base64
import marshal
from dataclasses import dataclass
from functools import cache
from importlib.util import MAGIC_NUMBER
from typing import Any

from gptkata.grader.engine.host.pool import Worker, WorkerLost
from gptkata.grader.engine.judge.crashes import Crash, split_log
from gptkata.grader.engine.kata import Kata
from gptkata.grader.engine.request import Limits
from gptkata.grader.engine.worker import wire
from gptkata.grader.engine.worker.calls import Call, Probe

Order = dict[str, Any]


@dataclass
class Job:
    """All that a worker is given."""

    kata: Kata
    files: dict[str, bytes]  # the learner's
    lent: dict[str, bytes]  # the kit's earlier steps, where the learner's don't pass

    def as_order(self) -> Order:
        probes = self.kata.folder / "probes.py"
        return {
            "module": self.kata.module,
            "files": self.files,
            "lent": {name: _without_source(name, source) for name, source in self.lent.items()},
            "probes": probes.read_bytes() if probes.exists() else b"",
            "forbidden": self.kata.about.get("forbidden", []),
        }


@cache
def _without_source(name: str, source: bytes) -> bytes:
    """A .pyc file (PEP 552: a header of 16 bytes), so that an answer can run a lent step but not print its text."""
    return MAGIC_NUMBER + bytes(12) + marshal.dumps(compile(source, f"<the kit's {name}>", "exec", optimize=2))


def order_for(call: Call, probe: Probe) -> Order:
    shared = probe.__module__.startswith("gptkata.grader.engine.worker.")
    return vars(call) | {"probe": (probe.__module__ if shared else "", probe.__name__)}


class Conversation:
    def __init__(self, worker: Worker, limits: Limits) -> None:
        self.worker, self.limits = worker, limits
        self.pending: Order = {}
        self.lost: Crash | None = None

    def send(self, order: Order, cpu_seconds: float | None = None) -> None:
        cpu_seconds = cpu_seconds or self.limits.cpu_seconds
        self.pending = order | {"cpu_seconds": cpu_seconds, "wall_seconds": self.limits.wall_seconds}
        self.worker.send(self.pending)

    def receive(self) -> tuple[Any, str]:
        """The value or the Crash, and what was printed on the way."""
        if self.lost:
            return self.lost, ""
        try:
            reply = self.worker.receive()
            try:
                outcome = Crash.from_exception(reply["crash"]) if "crash" in reply else reply["value"]
            except Exception:
                raise WorkerLost("garbled") from None
            return outcome, self.worker.new_output()
        except WorkerLost as reason:
            log = self.worker.new_output()
            self.lost = Crash.from_loss(str(reason), log, self.worker.scratch.name, self.pending)
            return self.lost, split_log(log)[0]


class Session(Conversation):
    def __init__(self, worker: Worker, job: Job, limits: Limits) -> None:
        super().__init__(worker, limits)
        self.job = job

    def load(self) -> tuple[Any, str]:
        self.send(self.job.as_order() | {"data_bytes": self.limits.data_bytes}, self.limits.import_cpu_seconds)
        return self.receive()

    def replay(self, order: Order | None) -> str:
        return base64.b64encode(wire.encode((self.job.as_order(), order))).decode()
