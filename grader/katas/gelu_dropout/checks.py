import math
from typing import Any

import torch

from gptkata.grader.engine.judge.likeness import difference
from gptkata.grader.engine.judge.trial import TOLERANCE, Failure, Trial, check
from gptkata.grader.engine.worker.probes import noise_like, with_gradients
from gptkata.grader.katas.function_checks import is_differentiable_and_pure, leaves_arguments_unchanged

from . import probes

RATES = (0.1, 0.3, 0.75)
SHAPE = (30, 50, 40)
# By Hoeffding's inequality, a share of n independent events strays by MARGIN with a chance below
# 2 exp(-2 n MARGIN^2). That is 8e-11 for the 30,000 pairs of neighbours and less for the 60,000 entries.
# There are 12 such tests and two rarer ones, so these fail a right answer less than once in a billion runs.
MARGIN = 0.02


def _nonzero(trial: Trial, *shape: int) -> torch.Tensor:
    """So that a zero in the result can only be a dropped entry."""
    noise = trial.randn(*shape)
    return noise + torch.where(noise < 0, -0.5, 0.5)


def _dropout(trial: Trial, x: torch.Tensor, p: float, training: bool, **options: Any) -> tuple[str, Any]:
    about = f"dropout(x {tuple(x.shape)}, p={p}, training={training})"
    return about, trial.run("dropout", x, p, training, about=about, evidence=False, **options)


def _samples(trial: Trial) -> list[tuple[float, torch.Tensor, str, torch.Tensor]]:
    x = _nonzero(trial, *SHAPE)
    return [(p, x, *_dropout(trial, x, p, True, like=x)) for p in RATES]


def _closest(value: float, candidates: dict[str, list[float]], margin: float) -> str | None:
    return next((name for name, values in candidates.items() if any(abs(value - v) < margin for v in values)), None)


@check()
def activation(trial: Trial) -> None:
    """gelu is the exact form or GPT-2's"""
    trial.compare("gelu", torch.tensor([-1.0, 0.0, 1.0, 2.0]), about="gelu of [-1, 0, 1, 2]")
    trial.compare("gelu", torch.linspace(-3, 3, 61) + 0.05 * trial.randn(61), about="gelu from -3 to 3")
    trial.compare("gelu", 2 * trial.randn(2, 3, 1, 5))


@check(activation)
def activation_gradient(trial: Trial) -> None:
    """gelu has the right gradient, survives large values and leaves x unchanged"""
    is_differentiable_and_pure(trial, "gelu", 2 * trial.randn(7, 9))
    for size in (6.0, 12.0, 1e3):
        trial.compare("gelu", torch.tensor([-size, 0.0, size]), via=with_gradients, about=f"gelu of 0 and ±{size:g}")


@check()
def evaluation(trial: Trial) -> None:
    """outside training, dropout changes nothing"""
    x = _nonzero(trial, 20, 30)
    for p in (0.3, 1.0):
        _unchanged_in_evaluation(trial, x, p)


def _unchanged_in_evaluation(trial: Trial, x: torch.Tensor, p: float) -> None:
    about, got = _dropout(trial, x, p, False)
    if (got == 0).any():
        raise Failure(f"For {about}, {int((got == 0).sum())} entries became zero.", "dropout-ignores-mode")
    if found := difference(got, x, TOLERANCE):
        scaled = any(not difference(got, wrong, TOLERANCE) for wrong in (x * (1 - p), x / (1 - p)))
        raise Failure(f"For {about}, {found}.", "dropout-scales-in-eval" if scaled else None)


@check()
def rate(trial: Trial) -> None:
    """in training, each entry is dropped on its own with probability p"""
    for p, _, about, got in trial.once(_samples):
        dropped = got == 0
        for axis in range(dropped.ndim):
            if dropped.any() and not dropped.all() and (dropped == dropped.narrow(axis, 0, 1)).all():
                raise Failure(f"For {about}, the zeros repeat all along axis {axis}.", "dropout-mask-shared")
        share = float(dropped.float().mean())
        if abs(share - p) > MARGIN:
            normal = 0.5 * (1 + math.erf(p / math.sqrt(2)))
            suspects = {"dropout-keeps-with-p": [1 - p], "dropout-normal-noise": [normal]}
            raise Failure(f"For {about}, {share:.1%} of the entries became zero.", _closest(share, suspects, MARGIN))
        for axis in range(dropped.ndim):
            alike = float((dropped.movedim(axis, 0)[::2] == dropped.movedim(axis, 0)[1::2]).float().mean())
            if abs(alike - (expected := p**2 + (1 - p) ** 2)) > MARGIN:
                raise Failure(
                    f"For {about}, neighbours along axis {axis} share their fate {alike:.0%} of the time, where "
                    f"independent ones would {expected:.0%} of the time. Does each entry get a draw of its own?"
                )


@check(rate)
def fresh_masks(trial: Trial) -> None:
    """every call draws a new mask"""
    # Of 12 fair coins, no count has a chance above 0.23, so 40 calls agree on it less than once in 1e24 runs.
    x, calls = _nonzero(trial, 3, 4), 40
    about = f"{calls} calls of dropout(x (3, 4), p=0.5, training=True)"
    dropped = trial.run("dropout", x, 0.5, calls, via=probes.repeated, about=about, like=x.expand(calls, 3, 4)) == 0
    if (dropped == dropped[0]).all():
        raise Failure(f"In {about}, the same entries became zero every time.", "dropout-same-mask")
    if len(counts := dropped.sum((1, 2)).unique()) == 1:
        raise Failure(f"In {about}, exactly {int(counts)} entries became zero every time.", "dropout-fixed-count")


@check()
def scaling(trial: Trial) -> None:
    """survivors are scaled so that the expected value stays"""
    for p, x, about, got in trial.once(_samples):
        factors = (got.double() / x)[got != 0]
        if 0 < len(factors) < x.numel() and (factors * (1 - p) - 1).abs().max() > TOLERANCE:
            low, high = float(factors.min()), float(factors.max())
            if high - low > TOLERANCE:
                raise Failure(f"For {about}, survivors are multiplied by anything from {low:.4g} to {high:.4g}.")
            suspects: dict[str, list[float]] = {
                "dropout-not-scaled": [1],
                "dropout-wrong-factor": [1 / p, 1 - p, 1 + p, p],
                "dropout-scaled-by-count": [x.numel() / len(factors)],
            }
            message = f"For {about}, survivors are multiplied by {low:.5g}, where {1 / (1 - p):.5g} was expected."
            raise Failure(message, _closest(low, suspects, TOLERANCE))


@check(rate, scaling)
def extremes(trial: Trial) -> None:
    """p = 0 keeps everything and p = 1 nothing"""
    # `rand > p` drops an entry at p = 0 once in 2^24 draws. With six entries that is under once in two million runs.
    x = _nonzero(trial, 2, 3)
    trial.compare("dropout", x, 0.0, True, about="dropout(x (2, 3), p=0.0, training=True)", evidence=False)
    if trial.failure:
        return
    about = "dropout(x (2, 3), p=1.0, training=True)"
    trial.compare("dropout", x, 1.0, True, via=with_gradients, about=about, evidence=False)
    record = trial.records[-1]
    if trial.failure and _divided_by_zero(record.got):
        trial.failure.mistake = "dropout-divides-by-zero"


def _divided_by_zero(outcome: Any) -> bool:
    if isinstance(outcome, dict):
        return any(isinstance(value, torch.Tensor) and not value.isfinite().all() for value in outcome.values())
    return str(getattr(outcome, "error", "")).startswith("ZeroDivisionError")


@check(evaluation, rate, scaling)
def dropout_gradient(trial: Trial) -> None:
    """the gradient passes through the same mask, and x is left unchanged"""
    x = _nonzero(trial, 20, 1, 30)
    leaves_arguments_unchanged(trial, "dropout", x, 0.3, True)
    for training in (True, False):
        about, got = _dropout(trial, x, 0.3, training, via=with_gradients)
        gradient, expected = got["gradient for argument 1"], noise_like(x) * got["output"] / x
        if found := difference(gradient, expected.float(), TOLERANCE, "the gradient for x"):
            raise Failure(f"For {about}, {found}.", None if gradient.any() else "dropout-no-gradient")
