from typing import Any

import torch

from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.engine.worker.probes import named_parts
from gptkata.grader.katas.attention_checks import qkv
from gptkata.grader.katas.function_checks import is_differentiable_and_pure, leaves_arguments_unchanged
from gptkata.grader.results import Picture

STEP_PARTS = ["output", "tensor of cached keys", "tensor of cached values"]


@check()
def mask(trial: Trial) -> None:
    """a position may look at itself and the window - 1 before it"""
    for size, window in ((6, 3), (6, 2), (4, 1), (5, 5), (3, 8), (1, 1), (trial.random.randrange(70, 140), 17)):
        trial.compare("window_mask", size, window)
    yours, expected = trial.records[0].got, trial.records[0].expected
    if isinstance(yours, torch.Tensor) and yours.shape == expected.shape:
        grids = {"yours": yours.float().tolist(), "expected": expected.float().tolist()}
        trial.pictures.append(Picture("grids", "window_mask(6, 3)", grids))


@check(mask)
def in_attention(trial: Trial) -> None:
    """attention weighs only what lies in the window"""
    for shape, window in (((1, 1, 5, 3), 2), ((2, 3, 11, 6), 4), ((3, 2, 4, 5), 1), ((2, 3, 4, 5), 9)):
        trial.compare("window_attention", *qkv(trial, *shape), window)
    trial.compare("window_attention", *qkv(trial, 1, 2, 70, 3), 33)
    trial.compare("window_attention", *qkv(trial, 2, 4, 1, 5), 3)


def _step_arguments(trial: Trial, cached: int, window: int, batch: int = 2, heads: int = 3) -> list[Any]:
    return [*qkv(trial, batch, heads, 1, 6), *(trial.randn(batch, heads, cached, 6) for _ in "kv"), window]


def _step(trial: Trial, *sizes: int) -> None:
    arguments = _step_arguments(trial, *sizes)
    about = f"window_step on q {tuple(arguments[0].shape)}, with {sizes[0]} cached positions and a window of {sizes[1]}"
    trial.compare("window_step", STEP_PARTS, *arguments, via=named_parts, about=about)


@check()
def rolling_cache(trial: Trial) -> None:
    """a step attends to the window, and keeps no more than that"""
    for cached, window in ((4, 4), (0, 4), (2, 5), (4, 5), (5, 8), (11, 4), (1, 1), (0, 1)):
        _step(trial, cached, window)
    _step(trial, 3, 4, 1, 1)


@check(in_attention, rolling_cache)
def gradients(trial: Trial) -> None:
    """attention passes gradients back, and no argument is changed"""
    is_differentiable_and_pure(trial, "window_attention", *qkv(trial, 2, 3, 7, 5), 4)
    leaves_arguments_unchanged(trial, "window_step", *_step_arguments(trial, 4, 4))
