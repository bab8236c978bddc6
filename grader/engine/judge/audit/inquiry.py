"""What the audit's checks are written with."""

import bisect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import torch

from gptkata.grader.engine.catalogue import Mistake, nameable_in
from gptkata.grader.engine.judge.crashes import Crash
from gptkata.grader.engine.judge.session import Conversation, order_for
from gptkata.grader.engine.kata import core_track, read_toml
from gptkata.grader.engine.request import AuditOrder
from gptkata.grader.engine.worker.audit import probes
from gptkata.grader.engine.worker.audit.subject import ordinary_ids
from gptkata.grader.engine.worker.calls import Call, Probe
from gptkata.grader.results.audit import Audit, AuditCheck, Fault, Note, Place

Spot = tuple[str, int] | None  # a file and a line, as the worker reports them


# Faults that a wrongly guessed setting could cause, and the names that such a setting would have.
_SWITCHED_BY = {
    "no-positions": "pos|rope|rotary|alibi|abs",
    "no-residual": "resid(?!.*drop)|skip",
    "no-mask": "causal|mask|decoder|direction",
    "no-scale": "scal",
    "no-activation": "act",
    "ignores-earlier-tokens": "att",
}


@cache
def known_faults() -> dict[str, tuple[str, Mistake]]:
    """By id, the step whose catalogue has it and the entry."""
    own = read_toml(Path(__file__).with_name("faults.toml"))
    catalogue = {name: (kata.id, entry) for kata in core_track()[::-1] for name, entry in nameable_in(kata).items()}
    return catalogue | {name: ("", Mistake(name, edits=[], **entry)) for name, entry in own.items()}


class Unchecked(Exception):
    """Ends a check that can't tell. The argument says why."""


class Crashed(Exception):
    def __init__(self, crash: Crash) -> None:
        self.crash = crash


@dataclass(frozen=True)
class Check:
    id: str
    name: str
    run: Callable[[Inquiry], None]


def check(function: Callable[[Inquiry], None]) -> Check:
    """The function's docstring is its line in the report."""
    return Check(function.__name__.replace("_", "-"), (function.__doc__ or "").partition("\n")[0], function)


class Inquiry:
    def __init__(self, conversation: Conversation, order: AuditOrder, files: dict[str, bytes], seed: int) -> None:
        self.conversation, self.order, self.files, self.seed = conversation, order, files, seed % 2**31
        self.audit = Audit(order.file, seed)
        self.model: dict[str, Any] = {}  # what loading found
        self.generator = torch.Generator().manual_seed(self.seed)

    def ask(self, probe: Probe, *args: Any, cpu_seconds: float | None = None) -> Any:
        self.conversation.send(order_for(Call("", args, self.seed), probe), cpu_seconds)
        value, _ = self.conversation.receive()
        if isinstance(value, Crash):
            raise Crashed(value)
        return value

    def new_ids(self, batch: int = 0, length: int = 0) -> torch.Tensor:
        shape = (batch or self.model["shape"][0], length or self.model["shape"][1])
        return ordinary_ids(self.model["id limit"], shape, self.generator)

    def changed(self, ids: torch.Tensor, place: Any) -> torch.Tensor:
        other = ids.clone()
        other[place] += torch.where(ids[place] < self.model["id limit"] // 2, 1, -1)
        return other

    def logits(self, *inputs: torch.Tensor, training: bool = False) -> list[torch.Tensor]:
        """With random weights, since a layer that starts at zero would hide what it is wired to."""
        found: list[torch.Tensor] = self.ask(probes.logits, list(inputs), self.seed, training)
        if not all(each.isfinite().all() for each in found):
            raise Unchecked("The logits are not finite.")
        return found

    @cached_property
    def survey(self) -> dict[str, Any]:
        found: dict[str, Any] = self.ask(probes.survey, self.new_ids(), self.seed)
        return found

    @cached_property
    def as_built(self) -> torch.Tensor:
        """The logits of the model as its constructor left it."""
        found: torch.Tensor = self.ask(probes.logits, [self.new_ids()], None, False)[0]
        return found

    def mentions(self, pattern: str) -> bool:
        """Whether the model's own source says so, as when it announces an unusual design."""
        return bool(re.search(pattern, self.model["source"], re.IGNORECASE))

    @property
    def current(self) -> AuditCheck:
        return self.audit.checks[-1]

    def status_of(self, earlier: str) -> str:
        return next(each.status for each in self.audit.checks if each.id == earlier)

    def found(self, *ids: str) -> bool:
        return any(fault.id in ids for fault in self.audit.faults)

    def fault(self, id: str, seen: str, spot: Spot = None, module: str = "", crash: str = "") -> None:
        """A fault that an earlier check has named fails this one too, and is not listed twice."""
        switches = [name for name, value in self.model["guesses"].items() if type(value) not in (int, float)]
        switches += self.model["left off"] * (id == "no-positions")
        pattern = _SWITCHED_BY.get(id, "^$")
        if switch := next((name for name in switches if re.search(pattern, name.lower())), None):
            raise Unchecked(f"That depends on `{switch}`, which the file leaves open. Give it with --build.")
        step, entry = known_faults()[id]
        fault = Fault(id, entry.title, entry.why, entry.hint, step, seen, module, self.place(spot), crash)
        if any(each.id == id and each.place == fault.place for each in self.audit.faults):
            self.follows_from_above()
        else:
            self.current.status = "fail"
            self.current.faults.append(fault)

    def follows_from_above(self) -> None:
        if self.current.status != "fail":
            self.current.status, self.current.reason = "fail", "Same cause as above."

    def crash_fault(self, crash: Crash, during: str, otherwise: str) -> None:
        """Named by the catalogue if the error has only one cause."""
        named = (
            name for name, (_, entry) in known_faults().items() if entry.error and re.search(entry.error, crash.error)
        )
        own = [(file, line) for file, line, _ in crash.places if file in self.files]
        if not own or crash.status != "fail":
            raise Crashed(crash)
        if any(each.place == self.place(own[-1]) for each in self.current.faults):
            return
        shapes = f"\nShapes there: {crash.shapes}" if crash.shapes else ""
        seen = f"It crashes {during}: {crash.cause}{shapes}"
        self.fault(next(named, otherwise), seen, own[-1], crash=self.describe(crash, during))

    def note(self, id: str, text: str) -> None:
        if all(note.id != id for note in self.audit.notes):
            self.audit.notes.append(Note(id, text))

    def place(self, spot: Spot) -> Place | None:
        """The code is quoted from our copy, whatever the worker claims."""
        if not spot or spot[0] not in self.files:
            return None
        file, line = spot
        code = b"".join(self.files[file].split(b"\n")[line - 1 : line]).decode().strip()[:200]
        if file != self.order.file or not self.order.cells:
            return Place(file, line, code)
        start, cell = self.order.cells[bisect.bisect(self.order.cells, line, key=lambda each: each[0]) - 1]
        return Place(file, line - start + 1, code, cell)

    def describe(self, crash: Crash, during: str) -> str:
        text = crash.describe(during, self.files)
        return re.sub(r"(?m)(?<=^  )(\S.*?), line (\d+)", lambda m: str(self.place((m[1], int(m[2]))) or m[0]), text)
