from typing import Any

import torch

from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.engine.worker import probes
from gptkata.grader.katas.function_checks import is_differentiable_and_pure
from gptkata.grader.katas.masks import from_digits

WIDTH, CLASSES = 7, 2
# Masks, a word for each row.
RIGHT, LEFT, BOTH = "11100 11111 10000", "00111 11111 00001", "011100 001000 110000 000011"


def _batch(trial: Trial, rows: str, width: int = WIDTH) -> tuple[torch.Tensor, torch.Tensor]:
    mask = from_digits(*rows.split())
    hidden = trial.randn(*mask.shape, width)
    return hidden + 5 * ~mask[..., None], mask


def _pools(trial: Trial, function: str, *masks: str) -> None:
    for rows in masks:
        hidden, mask = _batch(trial, rows)
        about = f"{function} on hidden {tuple(hidden.shape)} with the mask rows {rows.replace(' ', ', ')}"
        trial.compare(function, hidden, mask, about=about)


def _head(trial: Trial, rows: str, pooling: str, classes: int = CLASSES) -> tuple[Any, ...]:
    return (*_batch(trial, rows), trial.randn(classes, WIDTH), trial.randn(classes), pooling)


@check()
def mean(trial: Trial) -> None:
    """mean_pool averages the real tokens alone"""
    _pools(trial, "mean_pool", RIGHT, LEFT, BOTH, "110", "1 1")
    # A real token may be all zeros, so only the mask can tell what is padding.
    hidden, mask = _batch(trial, RIGHT, width=1)
    hidden[:2, 1] = 0
    trial.compare("mean_pool", hidden, mask, about="mean_pool where some real tokens are zero")


@check(mean)
def empty_row(trial: Trial) -> None:
    """a row of nothing but padding pools to zeros"""
    _pools(trial, "mean_pool", "1100 0000 0111")
    about = "mean_pool with the mask rows 110, 000"
    trial.compare("mean_pool", *_batch(trial, "110 000"), via=probes.with_gradients, about=about)


@check()
def last(trial: Trial) -> None:
    """last_token finds the last real token, wherever the padding is"""
    _pools(trial, "last_token", RIGHT, LEFT, BOTH, "110", "1 1")
    # A real token may be all zeros, and stand further on than a byte can count.
    hidden, mask = _batch(trial, f"{'1' * 290:0<300} {'1' * 7:0>300}", width=1)
    hidden[0, 289] = 0
    trial.compare("last_token", hidden, mask, about="last_token on hidden (2, 300, 1), where a last token is zero")


@check(mean, last)
def logits(trial: Trial) -> None:
    """classify gives logits, with either pooling"""
    for rows, pooling in ((BOTH, "mean"), (BOTH, "last"), (RIGHT, "last"), ("011", "mean"), ("011", "last")):
        trial.compare("classify", *_head(trial, rows, pooling))
    trial.compare("classify", *_head(trial, RIGHT, "mean", classes=1))


@check(logits)
def gradients(trial: Trial) -> None:
    """gradients reach the real tokens, and arguments stay unchanged"""
    calls: list[tuple[Any, ...]] = [(function, *_batch(trial, BOTH)) for function in ("mean_pool", "last_token")]
    calls += [("classify", *_head(trial, BOTH, pooling)) for pooling in ("mean", "last")]
    for function, *arguments in calls:
        is_differentiable_and_pure(trial, function, *arguments)
