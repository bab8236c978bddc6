"""What the katas on attention and positions are all checked with."""

import torch

from gptkata.grader.engine.judge.trial import Trial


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
