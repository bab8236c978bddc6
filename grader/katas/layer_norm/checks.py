from collections.abc import Callable
from functools import partial

import torch

from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.katas.function_checks import gradient_matches, leaves_arguments_unchanged

# Only in the square does a statistic that has lost its axis give wrong values, and not an error.
SHAPES = ((4, 4), (3, 5), (2, 3, 7), (1, 6), (3, 2, 4, 5))


def _rows(trial: Trial, *shape: int) -> torch.Tensor:
    """Rows with means and spreads of their own. No spread is small, so that eps plays no part."""
    ramp = trial.randn(*shape).argsort(dim=-1) + 0.2 * trial.randn(*shape)
    return ramp * (1 + trial.randn(*shape[:-1], 1).abs()) + trial.randn(*shape[:-1], 1)


def _where_eps_matters(trial: Trial) -> dict[str, tuple[torch.Tensor, tuple[float, ...]]]:
    return {
        "x (3, 5) and eps=2.5": (_rows(trial, 3, 5), (2.5,)),
        "x (2, 6) with a spread near 0.003, and the default eps": (1e-3 * _rows(trial, 2, 6), ()),
        "x (2, 6) with a spread near 0.003, and eps=0.0": (1e-3 * _rows(trial, 2, 6), (0.0,)),
        "x (3, 4) whose first row is constant": (_rows(trial, 3, 4).index_fill(0, torch.tensor(0), 0.5), ()),
    }


def _forward(trial: Trial, x: torch.Tensor, *eps: float, about: str, tolerance: float = 1e-4) -> None:
    weight, bias = trial.randn(2, x.size(-1))
    trial.compare("layer_norm", x, weight, bias, *eps, about=f"layer_norm on {about}", tolerance=tolerance)


def _backward(trial: Trial, wanted: str, x: torch.Tensor, *eps: float, about: str, tolerance: float = 1e-4) -> None:
    arguments = (trial.randn(*x.shape), x, trial.randn(x.size(-1)), *eps)
    gradient_matches(trial, "layer_norm_backward", wanted, *arguments, about=f"on {about}", tolerance=tolerance)


def _far_from_zero(trial: Trial, compare: Callable[..., None]) -> None:
    # Rounding the mean leaves errors near 1e-4. The mean of the squares is off by some 0.03 in most rows.
    compare(1e3 + trial.randn(20, 24), about="x (20, 24) with a spread of 1 around 1e3", tolerance=1e-3)
    if trial.failure and not trial.failure.crash:
        trial.failure.mistake = "ln-variance-cancels"  # how the rounding falls depends on style


@check()
def forward(trial: Trial) -> None:
    """each row is standardised, scaled and shifted"""
    for shape in SHAPES:
        _forward(trial, _rows(trial, *shape), about=f"x {shape}")


@check(forward)
def epsilon(trial: Trial) -> None:
    """eps is added to the variance"""
    for about, (x, eps) in _where_eps_matters(trial).items():
        _forward(trial, x, *eps, about=about)


@check(epsilon)
def far_from_zero(trial: Trial) -> None:
    """a large mean does not spoil the variance"""
    _far_from_zero(trial, partial(_forward, trial))


@check()
def input_gradient(trial: Trial) -> None:
    """the gradient for x includes the paths through mean and variance"""
    for shape in SHAPES:
        _backward(trial, "x", _rows(trial, *shape), about=f"x {shape}")


@check()
def parameter_gradients(trial: Trial) -> None:
    """the gradients for weight and bias add up over every row"""
    for wanted in ("weight", "bias"):
        for shape in SHAPES:
            _backward(trial, wanted, _rows(trial, *shape), about=f"x {shape}")


@check(input_gradient, parameter_gradients)
def backward_epsilon(trial: Trial) -> None:
    """the backward pass uses eps as the forward pass does"""
    for about, (x, eps) in _where_eps_matters(trial).items():
        for wanted in ("x", "weight"):
            _backward(trial, wanted, x, *eps, about=about)


@check(backward_epsilon)
def backward_far_from_zero(trial: Trial) -> None:
    """a large mean does not spoil the backward pass"""
    _far_from_zero(trial, partial(_backward, trial, "x"))


@check(forward, input_gradient)
def arguments_unchanged(trial: Trial) -> None:
    """both leave their arguments unchanged"""
    leaves_arguments_unchanged(trial, "layer_norm", _rows(trial, 3, 5), trial.randn(5), trial.randn(5))
    leaves_arguments_unchanged(trial, "layer_norm_backward", trial.randn(3, 5), _rows(trial, 3, 5), trial.randn(5))
