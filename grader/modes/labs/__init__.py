"""Experiments on the kit's model. Each is a module here with a `run(bench)`, and a question in questions.toml."""

import importlib
import tomllib
from collections.abc import Callable
from pathlib import Path

from gptkata.grader.results import UsageProblem
from gptkata.grader.results.labs import LabResult, Question
lazy from gptkata.grader.modes.labs.bench import Bench

Progress = Callable[[str, int, int], None]  # what is running, how much of it is done, and how much there is


def questions() -> dict[str, Question]:
    tables = tomllib.loads(Path(__file__).with_name("questions.toml").read_text(encoding="utf-8"))
    return {name: Question(name, **table) for name, table in tables.items()}


def find(name: str) -> Question:
    if (question := questions().get(name.lower())) is None:
        raise UsageProblem(f"There is no lab {name!r}. The labs are {', '.join(questions())}.")
    return question


def run(question: Question, prediction: int | None, seed: int, steps: int | None, progress: Progress) -> LabResult:
    bench = Bench(seed, steps, progress)
    bench.parts.seed(seed)
    findings = importlib.import_module(f"{__name__}.{question.name}").run(bench)
    return LabResult(question, seed, steps, prediction, findings)
