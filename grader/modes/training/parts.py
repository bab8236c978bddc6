"""The learner's passing steps, and the kit's in place of the rest, loaded into this process."""

import importlib
import os
import random
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from gptkata.grader.engine.judge.crashes import Crash
from gptkata.grader.engine.judge.reference import solution_module
from gptkata.grader.engine.judge.session import Job
from gptkata.grader.engine.kata import find_kata
from gptkata.grader.engine.worker.answer import Answer, write_files
from gptkata.grader.modes.training.model import ConfigurableGPT
from gptkata.grader.modes.training.ownership import Ownership
from gptkata.grader.modes.training.presets import Level
from gptkata.grader.modes.training.shape import Shape
from gptkata.grader.modes.training.texts import joined
from gptkata.grader.results import UsageProblem

_OUT_OF_MEMORY = re.compile("out of memory|can't allocate memory|not enough memory")
_NOWHERE = open(os.devnull, "w", encoding="utf-8")  # never closed, since a learner's logger may hold on to it


class CodeFailed(UsageProblem):
    """The learner's code raised an error."""


class Parts:
    """The kit's own steps."""

    def get(self, step: str, name: str) -> Any:
        return getattr(solution_module(find_kata(step)), name)

    @contextmanager
    def running(self, during: str) -> Iterator[None]:
        """Around every use of a part."""
        try:
            yield
        except (MemoryError, RuntimeError) as error:
            if isinstance(error, RuntimeError) and not _OUT_OF_MEMORY.search(str(error)):
                raise
            raise UsageProblem(f"Memory ran out {during}. Lower --batch-size or --context.") from None

    def seed(self, *numbers: int) -> None:
        """Every random source starts from `numbers` alone, so a run can be taken up at any step."""
        self._seed_sources(int(np.random.SeedSequence(numbers).generate_state(1)[0]))

    def _seed_sources(self, seed: int) -> None:
        random.seed(seed)
        np.random.seed(seed)
        torch.manual_seed(seed)

    def tokenizer(self, symbols: list[str], level: Level) -> Any:
        return self.get("step1", "WordTokenizer" if level == "word" else "CharTokenizer")(joined(symbols, level))

    def model(self, shape: Shape) -> nn.Module:
        model: nn.Module = self.get("step5", "GPT")(*shape.sizes) if shape.is_the_exercise else ConfigurableGPT(shape)
        return model


class _LearnersParts(Parts):
    def __init__(self, answer: Answer, files: dict[str, bytes]) -> None:
        self.answer, self.files = answer, files
        self.module_names = [name.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for name in files]

    def get(self, step: str, name: str) -> Any:
        return getattr(sys.modules[find_kata(step).module], name)

    @contextmanager
    def running(self, during: str) -> Iterator[None]:
        """Their prints are dropped, and their errors are shown with their lines."""
        try:
            with super().running(during), redirect_stdout(_NOWHERE), redirect_stderr(_NOWHERE):
                yield
        except UsageProblem:
            raise
        except (Exception, SystemExit) as error:
            about = self.answer.describe(error)
            if not about["places"]:
                raise
            crash = Crash(f"{about['type']}: {about['text']}", places=about["places"], shapes=about["shapes"])
            raise CodeFailed(f"Your code stopped with {crash.describe(during, self.files)}") from None

    def _seed_sources(self, seed: int) -> None:
        """Also any generator that a file keeps for itself."""
        super()._seed_sources(seed)
        for module in filter(None, map(sys.modules.get, self.module_names)):
            for value in vars(module).values():
                if isinstance(value, torch.Generator):
                    value.manual_seed(seed)
                elif isinstance(value, np.random.Generator):
                    value.bit_generator.state = type(value.bit_generator)(seed).state
                elif isinstance(value, (random.Random, np.random.RandomState)):
                    value.seed(seed)


@contextmanager
def loaded(ownership: Ownership) -> Iterator[Parts]:
    """What runs is the snapshot that was graded, so the files can be edited meanwhile."""
    if not ownership.passing:
        yield Parts()
        return
    files, lent = ownership.submission.files, ownership.lent()
    job = Job(find_kata("step1"), files, lent).as_order() | {"probes": "", "forbidden": []}
    path, argv, threads = list(sys.path), sys.argv, torch.get_num_threads()
    with tempfile.TemporaryDirectory(prefix="gptkata-") as scratch:
        write_files(Path(scratch), files)
        parts = _LearnersParts(Answer(job, Path(scratch), Path(scratch)), files)
        try:
            with parts.running("while it was imported"):
                parts.answer.load()
                for step in sorted(ownership.passing):  # now, so that no import can disturb a seeded step
                    importlib.import_module(find_kata(step).module)
            torch.set_num_threads(threads)  # a file may have lowered them for its own experiments
            yield parts
        finally:
            sys.path[:], sys.argv = path, argv
            for name in [*parts.module_names, *(name.removesuffix(".py") for name in lent)]:
                sys.modules.pop(name, None)
