import torch

from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.katas.function_checks import is_differentiable_and_pure


def _arguments(trial: Trial, *leading: int, width: int = 5, hidden: int = 7) -> list[torch.Tensor]:
    shapes = [(*leading, width), (hidden, width), (hidden, width), (width, hidden)]
    return [trial.randn(*shape) for shape in shapes]


@check()
def gated(trial: Trial) -> None:
    """SiLU of the gate scales the other projection"""
    trial.compare("swiglu", *_arguments(trial, 3))
    trial.compare("swiglu", *_arguments(trial, 2, 9, width=6, hidden=16))


@check(gated)
def any_shape(trial: Trial) -> None:
    """x may have any leading axes, or none"""
    for leading in ((), (1, 1), (2, 3, 4)):
        trial.compare("swiglu", *_arguments(trial, *leading))
    trial.compare("swiglu", *_arguments(trial, 2, 3, hidden=5))


@check(gated)
def large_gates(trial: Trial) -> None:
    """a large gate does not overflow"""
    x, _, w_up, w_down = _arguments(trial, 2, hidden=4)
    x[:, 0] = torch.tensor([0.01, 2])
    w_gate = torch.tensor([400.0, -400, 60, -60])[:, None] * torch.eye(1, 5)
    trial.compare("swiglu", x, w_gate, w_up, w_down, about="swiglu where the gate's projection reaches ±800")


@check(gated)
def gradients(trial: Trial) -> None:
    """gradients reach x and all three matrices, which stay unchanged"""
    is_differentiable_and_pure(trial, "swiglu", *_arguments(trial, 2, 3))


@check()
def hidden_width(trial: Trial) -> None:
    """hidden_width keeps the weight count, rounded up to the multiple"""
    # Llama drops the fraction before it rounds up. That gives the same for any multiple of 8.
    thirds = trial.random.randrange(20, 200)
    for width, multiple in ((96, 64), (512, 64), (100, 32), (3 * thirds, 8), (5120, 256), (6, 64), (12289, 8)):
        trial.compare("hidden_width", width, multiple)
