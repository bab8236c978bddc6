"""What the katas on attention and positions are all checked with."""

from typing import Any

import torch

from gptkata.grader.engine.judge.likeness import difference
from gptkata.grader.engine.judge.reference import parameter_names
from gptkata.grader.engine.judge.trial import TOLERANCE, Failure, Trial
from gptkata.grader.engine.worker import probes


def qkv(trial: Trial, *shape: int, keys: int | None = None) -> list[torch.Tensor]:
    """Queries of this shape, then keys and values, which have `keys` positions if that is given."""
    key_shape = (*shape[:-2], shape[-2] if keys is None else keys, shape[-1])
    q, k, v = trial.randn(*shape), trial.randn(*key_shape), trial.randn(*key_shape)
    if shape[0] > 1:
        k[-1, -1, 0] = 0  # a visible score of exactly 0, which a mask built from `scores == 0` would hide
    return [q, k, v]


def projection(trial: Trial, inputs: int, outputs: int) -> torch.Tensor:
    """A matrix that keeps the variance near 1, so that the softmax is neither flat nor saturated."""
    return trial.randn(inputs, outputs).div(inputs**0.5)


def changes_no_argument(trial: Trial, function: str, *args: Any) -> None:
    if changed := trial.run(function, *args, via=probes.changed_arguments, like=[0]):
        names = parameter_names(trial.kata, function)
        raise Failure(f"After {function} returns, `{names[changed[0] % len(names)]}` is different.", "argument-changed")


def name_a_cut_gradient(trial: Trial, function: str) -> None:
    """After a comparison of gradients has failed, say so if the output is right and an argument got none at all."""
    record = trial.failure.record if trial.failure else None
    if record is not trial.records[-1] or not record or not isinstance(record.got, dict):
        return
    if difference(record.got["output"], record.expected["output"], TOLERANCE):
        return
    for place, name in enumerate(parameter_names(trial.kata, function), 1):
        key = f"gradient for argument {place}"
        if key in record.expected and record.expected[key].any() and not record.got[key].any():
            message = f"For {record.about}, the output is right, but no gradient reaches `{name}`."
            trial.failure = Failure(message, "no-gradient-to-an-argument", record)
            return


def is_differentiable_and_pure(trial: Trial, function: str, *args: Any) -> None:
    changes_no_argument(trial, function, *args)
    trial.compare(function, *args, via=probes.with_gradients)
    name_a_cut_gradient(trial, function)
