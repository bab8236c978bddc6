import torch

from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.katas.function_checks import gradient_matches, leaves_arguments_unchanged

# (leading axes, d_in, d_out). Only where sizes are equal does a wrong transpose give wrong values, and not an error.
LAYERS = (((2,), 3, 3), ((4,), 3, 5), ((2, 3), 7, 4), ((3, 3), 3, 3), ((1,), 4, 1), ((2, 1), 1, 3), ((3, 2, 4), 5, 6))


def _arguments(trial: Trial, leading: tuple[int, ...], d_in: int, d_out: int) -> tuple[torch.Tensor, ...]:
    return trial.randn(*leading, d_out), trial.randn(*leading, d_in), trial.randn(d_out, d_in)


def _gradient(trial: Trial, wanted: str) -> None:
    for layer in LAYERS:
        grad_out, x, weight = _arguments(trial, *layer)
        about = f"on x {tuple(x.shape)} and weight {tuple(weight.shape)}"
        gradient_matches(trial, "linear_backward", wanted, grad_out, x, weight, about=about)


@check()
def input_gradient(trial: Trial) -> None:
    """the gradient for x goes back through the weight"""
    _gradient(trial, "x")


@check()
def weight_gradient(trial: Trial) -> None:
    """the gradient for weight adds up over every leading axis"""
    _gradient(trial, "weight")


@check()
def bias_gradient(trial: Trial) -> None:
    """the gradient for bias adds up over every leading axis"""
    _gradient(trial, "bias")


@check(input_gradient, weight_gradient, bias_gradient)
def arguments_unchanged(trial: Trial) -> None:
    """the arguments are left unchanged"""
    for layer in LAYERS[:3]:
        leaves_arguments_unchanged(trial, "linear_backward", *_arguments(trial, *layer))
