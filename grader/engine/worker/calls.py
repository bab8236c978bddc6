"""One scenario, run the same way on a learner's code, the solution, or the solution with a mistake in it."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy
import torch

Probe = Callable[..., Any]  # takes the thing under test, then the call's arguments; returns plain values


class BadAnswer(Exception):
    """Raised by a probe that can't go on with what it was given. The learner reads the message."""


class MissingName(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Call:
    target: str  # names in the step's file, or `module.name` in an earlier step's, separated by spaces
    args: tuple[Any, ...]
    seed: int


def _look_up(name: str, home: str, import_module: Callable[[str], ModuleType]) -> Any:
    module, _, attribute = name.rpartition(".")
    try:
        return getattr(import_module(module or home), attribute)
    except AttributeError:
        raise MissingName(f"{module or home}.py defines no `{attribute}`. Keep the names that the stub has.") from None


def perform(call: Call, probe: Probe, home: str, import_module: Callable[[str], ModuleType]) -> Any:
    subjects = [_look_up(name, home, import_module) for name in call.target.split()]
    # Undo what an earlier call, or a line at the top of the file, may have left behind.
    torch.set_grad_enabled(True)
    torch.set_default_dtype(torch.float32)
    torch.default_generator.manual_seed(call.seed)
    random.seed(call.seed)
    numpy.random.seed(call.seed)
    return probe(*subjects, *call.args)
