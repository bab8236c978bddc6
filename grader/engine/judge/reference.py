"""Runs the kit's solutions, as they are or with edits, in the judge's own process."""

import builtins
import inspect
import threading
import warnings
from functools import cache, lru_cache
from types import ModuleType
from typing import Any

from gptkata.grader.engine.catalogue import apply_edits
from gptkata.grader.engine.judge.crashes import Crash
from gptkata.grader.engine.kata import Kata, katas_by_module
from gptkata.grader.engine.worker.calls import Call, Probe, perform
from gptkata.grader.engine.worker.wire import plain_copy

_ONE_AT_A_TIME = threading.RLock()  # scenarios seed torch's global generator
warnings.simplefilter("ignore")  # mistakes are run on purpose, and torch warns of many


def _import(name: str, *args: Any, **kwargs: Any) -> ModuleType:
    """Solutions import each other by plain name, as a learner's files do."""
    kata = katas_by_module().get(name)
    return solution_module(kata) if kata else builtins.__import__(name, *args, **kwargs)


def solution_module(kata: Kata) -> ModuleType:
    """Kept out of sys.modules, so that a learner's file of the same name can be loaded beside it."""
    return _module(kata, solution_source(kata))


@cache
def solution_source(kata: Kata) -> str:
    return kata.solution.read_text(encoding="utf-8-sig")


@lru_cache(maxsize=2048)
def _module(kata: Kata, source: str) -> ModuleType:
    module = ModuleType(kata.module)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
    exec(compile(source, kata.file, "exec"), vars(module))
    return module


def right_sources(kata: Kata) -> list[str]:
    """The solution, then each other convention that the kata accepts."""
    source = solution_source(kata)
    return [source, *(apply_edits(source, edits) for edits in kata.about.get("conventions", {}).values())]


def parameter_names(kata: Kata, function: str) -> list[str]:
    return list(inspect.signature(getattr(solution_module(kata), function)).parameters)


def run_source(kata: Kata, source: str, call: Call, probe: Probe) -> Any:
    def import_module(name: str) -> ModuleType:
        return _module(kata, source) if name == kata.module else _import(name)

    with _ONE_AT_A_TIME:
        own_copy = Call(call.target, plain_copy(call.args), call.seed)
        return plain_copy(perform(own_copy, probe, kata.module, import_module))


def outcome_of(kata: Kata, source: str, call: Call, probe: Probe) -> Any:
    """Like `run_source`, for code that is expected to be wrong."""
    try:
        return run_source(kata, source, call, probe)
    except Exception as error:
        return Crash(f"{type(error).__name__}: {error}")
