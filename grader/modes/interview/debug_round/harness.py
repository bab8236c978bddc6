"""Has the engine judge parts of the candidate's file, each on right versions of the parts that it uses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from gptkata.grader.engine.kata import Kata
from gptkata.grader.engine.request import Request
from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.interview.debug_round.program import FILE, assemble, parts, solved
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.results import CheckResult, StepResult

Plan = Mapping[str, set[str]]  # a part to judge: the other parts that stay the candidate's own meanwhile

_RIGHT = "_right_parts"
# Each part gets a copy of the module to itself, so that two parts of one step can't fail each other.
_STEP_FILE = """\
import sys
import {right}
from {right} import {checked}

sys.modules[{right!r}] = None  # the candidate's file must not import them
for _part, _lent in {lent!r}.items():
    sys.modules.pop({module!r}, None)
    import {module} as _copy
    vars(_copy).update((name, getattr({right}, name)) for name in _lent)
    globals()[_part] = getattr(_copy, _part)
sys.modules[{right!r}] = {right}  # another step's file may be loaded next
"""
_OWN_PLACE = re.compile(rf"\n  {re.escape(FILE)}, line .*(?:\n    .*)?")


class DoesNotLoad(Exception):
    pass


@dataclass
class Fault:
    """How a part failed."""

    check: str
    mistakes: dict[str, str] = field(default_factory=dict)
    crash: str = ""


def _step_file(kata: Kata, plan: Plan) -> bytes:
    lent = {part: sorted(parts().keys() - {part} - own) for part, own in plan.items() if parts()[part] == kata}
    module = FILE.removesuffix(".py")
    return _STEP_FILE.format(right=_RIGHT, checked=", ".join(solved(kata)), lent=lent, module=module).encode()


def _without_training(source: bytes) -> bytes:
    """A bare call of `main` would train once for each part that is judged."""
    return re.sub(rb"(?m)^main\(\)", b"None", source)


def _right_file() -> bytes:
    """The file with no bugs, and whatever else the steps' checks ask for."""
    extras = [code for kata in _katas(parts()) for name, code in solved(kata).items() if name not in parts()]
    return "\n\n".join([assemble({}), *extras]).encode()


def _katas(names: Mapping[str, object]) -> list[Kata]:
    return list(dict.fromkeys(kata for part, kata in parts().items() if part in names))


def _crash_in(check: CheckResult, kata: Kata) -> str:
    """The error and the candidate's own lines, without a line of the right parts."""
    account = check.crash.partition("\n  ")[0].replace(kata.file, FILE)
    return account + "".join(_OWN_PLACE.findall(check.crash))


def _first_fault(step: StepResult, kata: Kata) -> Fault:
    check = next(check for check in step.checks if check.status not in ("pass", "skip"))
    fault = Fault(check.name, check.mistakes, _crash_in(check, kata))
    if not step.stuck_on:
        raise DoesNotLoad(fault.crash or check.message)
    return fault


def faults_of(plan: Plan, source: bytes, grade: Grade, seed: int) -> dict[str, Fault]:
    """The parts of the plan that fail. It takes one request, unless a step has more to judge after a failure."""
    pending, faults = dict(plan), dict[str, Fault]()
    while katas := _katas(pending):
        files = {FILE: _without_training(source), f"{_RIGHT}.py": _right_file()} | {
            kata.file: _step_file(kata, pending) for kata in katas
        }
        run = grade(Request([kata.id for kata in katas], Submission(files), seed))
        for kata, step in zip(katas, run.steps, strict=True):
            judged = [part for part in pending if parts()[part] == kata]
            if step.status != "pass":
                # A failure can make other parts' checks skip, so those go again with the failed part lent.
                fault = _first_fault(step, kata)
                judged = [step.stuck_on] if step.stuck_on in judged else judged[:1]
                faults[judged[0]] = fault
            for part in judged:
                del pending[part]
    return faults
