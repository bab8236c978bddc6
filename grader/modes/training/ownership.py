"""Whose version of each step a run uses."""

import importlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from gptkata.grader.engine import warm
from gptkata.grader.engine.kata import Kata, core_track, find_kata
from gptkata.grader.engine.request import Request
from gptkata.grader.engine.submission import Submission
from gptkata.grader.results.training import Owners

PART_OF_STEP = {
    "step1": "tokenizer",
    "step2": "mask",
    "step3": "attention",
    "step4": "block",
    "step5": "model",
    "step7": "training step",
    "step8": "sampler",
}
MODEL_STEPS = ("step2", "step3", "step4", "step5")
SAMPLING_STEPS = ("step1", "step8")
_GRADING_SEED = 1  # fixed, so that the same files always get the same parts


@dataclass
class Ownership:
    submission: Submission
    passing: set[str]
    failing: set[str]  # begun, but not passing

    def lent(self) -> dict[str, bytes]:
        return {kata.file: kata.solution.read_bytes() for kata in core_track() if kata.id not in self.passing}

    def owners(self, steps: Iterable[str]) -> Owners:
        """Of `steps`. A model step counts only if the model imports it, and a model that is no step is the kit's."""
        in_model = Submission(self.submission.files | self.lent()).reach(find_kata("step5").file)
        used = [step for step in steps if step not in MODEL_STEPS or find_kata(step).file in in_model]
        yours = self.passing.intersection(used)
        return {PART_OF_STEP[step]: "yours" if step in yours else "kit" for step in sorted({*used, "step5"})}

    def notes(self) -> list[str]:
        failing = " ".join(sorted(self.failing))
        return (
            [f"The kit stands in for work of yours that does not pass yet: see `gptkata check {failing}`."]
            if failing
            else []
        )


def _is_begun(kata: Kata, submission: Submission) -> bool:
    return kata.file in submission.problems or submission.files.get(kata.file) not in (None, kata.stub.read_bytes())


def _grade(folder: Path, steps: Iterable[str]) -> Ownership:
    katas = [find_kata(step) for step in steps]
    submission = Submission.read(folder, katas)
    begun = [kata.id for kata in katas if _is_begun(kata, submission)]
    results = warm.grade(Request(begun, submission, _GRADING_SEED)).steps if begun else []
    passing = {step.id for step in results if step.status == "pass"}
    # A step that passed on an earlier one of the learner's runs on it here too.
    passing |= {used for step in results for used, whose in step.uses.items() if whose == "yours"}
    return Ownership(submission, passing, set(begun) - passing)


def decide(folder: Path, steps: Iterable[str]) -> Ownership:
    """Grade those of `steps` that have been begun, as they are at this moment. Nothing is recorded.

    Every caller needs torch next, so it is imported during the wait.
    """
    with ThreadPoolExecutor(1) as thread:
        graded = thread.submit(_grade, folder, steps)
        importlib.import_module("torch")
        return graded.result()
