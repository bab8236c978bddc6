"""What a kata's checks are written with."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import torch

from gptkata.grader.engine.judge.crashes import Crash
from gptkata.grader.engine.judge.likeness import FORM_ONLY, brief, difference
from gptkata.grader.engine.judge.reference import parameter_names, right_sources, run_source
from gptkata.grader.engine.judge.session import Session, order_for
from gptkata.grader.engine.worker import probes
from gptkata.grader.engine.worker.calls import Call, Probe
from gptkata.grader.results import Picture

TOLERANCE = 1e-4  # of the largest expected value; float32 rounding stays near 1e-6
_OWN_INTERFACE = r"'[A-Z]\w+' object has no attribute|__init__\(\) (takes|got an unexpected)"
T = TypeVar("T")


@dataclass(frozen=True)
class Check:
    name: str
    run: Callable[[Trial], None]
    needs: tuple[Check, ...]


def check(*needs: Check) -> Callable[[Callable[[Trial], None]], Check]:
    """Make a function a check. Its docstring is its line in the report. It is skipped unless `needs` pass."""
    return lambda function: Check((function.__doc__ or "").partition("\n")[0], function, needs)


@dataclass
class Record:
    """One call of the learner's code, kept so that mistakes can be tried against it."""

    call: Call
    probe: Probe
    about: str
    got: Any  # a plain value, or a Crash
    expected: Any
    tolerance: float
    evidence: bool
    prints: str


class Failure(Exception):
    """Ends a check. `mistake` is a catalogue id, for when what the check saw can have no other cause."""

    def __init__(self, message: str, mistake: str | None = None, record: Record | None = None) -> None:
        super().__init__(message)
        self.mistake, self.record = mistake, record

    @property
    def crash(self) -> Crash | None:
        return self.record.got if self.record and isinstance(self.record.got, Crash) else None


class Undecided(Exception):
    """Ends a check that can't tell, because of some other fault that another check is sure to find."""


class Trial:
    """One step's checks against one answer."""

    def __init__(self, session: Session, seed: int) -> None:
        self.session, self.kata, self.run_seed = session, session.job.kata, seed
        self.conventions = right_sources(self.kata)  # those that the answer has agreed with so far
        self.history: list[Record] = []
        self.failed_checks: set[Check] = set()
        self.named: set[str] = set()  # the mistakes found so far
        self.pairs_failed = False  # then its bug is probably not in the catalogue, and later checks try singles only
        self._memo: dict[object, Any] = {}
        self.begin("")

    def begin(self, name: str) -> None:
        """Each check has its own random stream, so that skipping one does not change another's inputs."""
        self.random = random.Random(f"{self.run_seed} {self.kata.id} {name}")
        self.generator = torch.Generator().manual_seed(self.seed())
        self.records: list[Record] = []
        self.failure: Failure | None = None
        self.measured = ""
        self.pictures: list[Picture] = []

    def seed(self) -> int:
        return self.random.getrandbits(31)

    def randn(self, *shape: int) -> torch.Tensor:
        return torch.randn(shape, generator=self.generator)

    def randint(self, high: int, *shape: int) -> torch.Tensor:
        return torch.randint(high, shape, generator=self.generator)

    def failed(self, earlier: Check) -> bool:
        return earlier in self.failed_checks

    def once(self, measure: Callable[[Trial], T]) -> T:
        """Share one costly observation among several checks."""
        if measure not in self._memo:
            self._memo[measure] = measure(self)
        value: T = self._memo[measure]
        return value

    @property
    def expected(self) -> Any:
        """What the solution gave for the latest call."""
        return self.records[-1].expected

    def reference(self, target: str, *args: Any, via: Probe = probes.result) -> Any:
        """Run the solution alone."""
        return run_source(self.kata, self.conventions[0], Call(target, args, self.seed()), via)

    def run(
        self,
        target: str,
        *args: Any,
        via: Probe = probes.result,
        about: str = "",
        tolerance: float = TOLERANCE,
        evidence: bool = True,
        like: Any = None,
    ) -> Any:
        """Run `via(target, *args)` on the answer. The result has the types and shapes of the solution's, and no NaN.

        Mistakes are later tried against it to within `tolerance`, unless `evidence` is off: turn it off for a
        result that is random, depends on style, or is slow. `like` is an example of the form, to save running
        the solution. `about` describes the call to the learner.
        """
        record = self._observe(target, args, via, about, tolerance, evidence and like is None, like)
        if failure := self._judge(record, FORM_ONLY):
            raise self.failure or failure
        return record.got

    def compare(
        self,
        target: str,
        *args: Any,
        via: Probe = probes.result,
        about: str = "",
        tolerance: float = TOLERANCE,
        evidence: bool = True,
        form_only: bool = False,
    ) -> None:
        """Fail the check unless the answer agrees with the solution.

        The check goes on either way, since more cases make for a surer diagnosis. The first failure is the one
        reported, so put small cases first.
        """
        record = self._observe(target, args, via, about, tolerance, evidence, None)
        if len(self.conventions) > 1 and not form_only:
            self._narrow_conventions(record)
        self.failure = self.failure or self._judge(record, FORM_ONLY if form_only else tolerance)
        if self.failure and (self.session.lost or self.failure.crash and self.failure.crash.status != "fail"):
            raise self.failure

    def _narrow_conventions(self, record: Record) -> None:
        others = {source: run_source(self.kata, source, record.call, record.probe) for source in self.conventions[1:]}
        results = {self.conventions[0]: record.expected} | others
        agreed = [source for source in results if not difference(record.got, results[source], record.tolerance)]
        if agreed:
            self.conventions, record.expected = agreed, results[agreed[0]]

    def _observe(
        self, target: str, args: tuple[Any, ...], probe: Probe, about: str, tolerance: float, evidence: bool, like: Any
    ) -> Record:
        call = Call(target, args, self.seed())
        self.session.send(order_for(call, probe))
        expected = run_source(self.kata, self.conventions[0], call, probe) if like is None else like
        got, prints = self.session.receive()
        about = about or self.describe(target, args)
        record = Record(call, probe, about, got, expected, tolerance, evidence, prints)
        self.records.append(record)
        self.history.append(record)
        return record

    def describe(self, function: str, args: tuple[Any, ...]) -> str:
        names = parameter_names(self.kata, function)
        shown = [
            f"{name} {tuple(arg.shape)}" if isinstance(arg, torch.Tensor) else brief(arg)
            for name, arg in zip([*names, *["tensor"] * len(args)], args, strict=False)
        ]
        return f"{function}({', '.join(shown)})"

    def _judge(self, record: Record, tolerance: float) -> Failure | None:
        if isinstance(record.got, Crash):
            message = record.got.describe(
                f"while running {record.about}, from {self.kata.file}", self.session.job.files
            )
            if self.session.job.lent and re.search(_OWN_INTERFACE, record.got.error):
                lent = " and ".join(self.session.job.lent)
                message += f"\nThis ran on the kit's {lent}. If it needs an extra that only yours has, fix that first."
            return Failure(message, record=record)
        if found := difference(record.got, record.expected, tolerance):
            return Failure(f"For {record.about}, {found}.", record=record)
        return None
