"""What several katas ask of a function on tensors. A kata's own checks call these and give them their names."""

from typing import Any

from gptkata.grader.engine.judge.reference import parameter_names
from gptkata.grader.engine.judge.trial import TOLERANCE, Failure, Trial
from gptkata.grader.engine.worker import probes


def leaves_arguments_unchanged(trial: Trial, function: str, *args: Any) -> None:
    about = f"{function} on {parameter_names(trial.kata, function)[0]} {tuple(args[0].shape)}"
    changed = trial.run(function, *args, via=probes.changed_arguments, about=about, like=[0])
    for place, name in enumerate(parameter_names(trial.kata, function)):
        if place in changed:
            raise Failure(f"After a call of {function}, `{name}` is different.", "argument-changed")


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
