"""What several katas ask of a function on tensors. A kata's own checks call these and give them their names."""

import re
from typing import Any

from gptkata.grader.engine.judge.likeness import FORM_ONLY, difference
from gptkata.grader.engine.judge.reference import parameter_names
from gptkata.grader.engine.judge.trial import TOLERANCE, Failure, Record, Trial
from gptkata.grader.engine.worker import probes

_MISFIT = r"^IndexError|size of tensor .* \(0\)|input of size 0"  # from reading past the end of a table


def leaves_arguments_unchanged(trial: Trial, function: str, *args: Any) -> None:
    changed = trial.run(function, *args, via=probes.changed_arguments, like=[0])
    for place, name in enumerate(parameter_names(trial.kata, function)):
        if place in changed:
            raise Failure(f"After a call of {function}, `{name}` is different.", "argument-changed")


def passes_gradients_back(
    trial: Trial, function: str, *args: Any, first: int | None = None, about: str = "", tolerance: float = TOLERANCE
) -> None:
    """Compare the output and the gradient for each float tensor, or only for those among the `first` arguments."""
    about = about or trial.describe(function, args)
    trial.compare(
        function, first or len(args), *args, via=probes.with_first_gradients, about=about, tolerance=tolerance
    )
    record = trial.records[-1]
    if not trial.failure or trial.failure.record is not record or difference(record.got, record.expected, FORM_ONLY):
        return
    if difference(record.got["output"], record.expected["output"], tolerance):
        return
    for place, name in enumerate(parameter_names(trial.kata, function), 1):
        key = f"gradient for argument {place}"
        if key in record.expected and record.expected[key].any() and not record.got[key].any():
            message = f"For {about}, the output is right, but no gradient reaches `{name}`."
            trial.failure = Failure(message, "no-gradient-to-an-argument", record)
            return


def is_differentiable_and_pure(trial: Trial, function: str, *args: Any) -> None:
    leaves_arguments_unchanged(trial, function, *args)
    passes_gradients_back(trial, function, *args)


def keeps_dtype(trial: Trial, mistake: str) -> None:
    """A comparison takes any float for any other, so this looks at the dtype of the latest result."""
    record = trial.records[-1]
    if not trial.failure and record.got.dtype != record.expected.dtype:
        raise Failure(f"For {record.about}, the result has dtype {record.got.dtype}.", mistake)


def gradient_matches(
    trial: Trial, function: str, wanted: str, *args: Any, about: str, tolerance: float = TOLERANCE
) -> None:
    """Compare one result of a layer's backward pass, which returns the gradients for x, weight and bias."""
    names = [f"gradient for {name}" if name == wanted else "" for name in ("x", "weight", "bias")]
    trial.compare(function, names, *args, via=probes.named_parts, about=f"{function} {about}", tolerance=tolerance)


def blame_second_pass(trial: Trial, mistake: str) -> None:
    """Name a failure on a generator, where the same call has passed with a list.

    An error about the generator itself, as from `len` or indexing, has another cause and says so already.
    """
    if trial.failure and not (trial.failure.crash and "'generator'" in trial.failure.crash.error):
        trial.failure.mistake = mistake


def blame_short_table(trial: Trial, mistake: str) -> None:
    """Name an error about sizes in the latest call, which differs from calls that passed only by its far positions."""
    failure = trial.failure
    if failure and failure.record is trial.records[-1] and failure.crash and re.search(_MISFIT, failure.crash.error):
        failure.mistake = mistake


def blame_look_alike(trial: Trial, record: Record, wrong: Any, mistake: str) -> None:
    """Name a mistake that magnifies rounding, so that two styles of it agree only roughly, and only on a small call."""
    if trial.failure and not difference(record.got, wrong, 1e-2):
        trial.failure.mistake = mistake
