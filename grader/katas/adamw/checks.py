from typing import Any

import torch

from gptkata.grader.engine.judge.trial import Failure, Trial, check
from gptkata.grader.engine.worker.calls import Probe
from gptkata.grader.katas.function_checks import blame_second_pass

from . import probes

SHAPES = ((2, 3), (4,), (2, 3))  # two are alike, so that state which is shared by shape shows
NO_DECAY = {"lr": 0.1, "betas": (0.7, 0.9), "weight_decay": 0.0}


def _weights(trial: Trial) -> list[torch.Tensor]:
    """Below 1, so that rounding a weight stays far under the smallest update."""
    return [trial.randn(*shape).tanh() for shape in SHAPES]


def _gradients(trial: Trial, steps: int, size: float = 1.0) -> list[probes.Gradients]:
    """None is near zero, so that eps plays a part only where it is meant to."""

    def draw(shape: tuple[int, ...]) -> torch.Tensor:
        noise = trial.randn(*shape)
        return size * (noise + 0.3 * noise.sign())

    return [[draw(shape) for shape in SHAPES] for _ in range(steps)]


def _compare(
    trial: Trial,
    steps: list[probes.Gradients],
    options: dict[str, Any],
    note: str = "",
    lazy: bool = False,
    clear: bool = False,
    via: Probe = probes.updates,
) -> None:
    given = "".join(f", {name}={value}" for name, value in options.items())
    about = f"AdamW(three parameters{given}){note}"
    trial.compare("AdamW", _weights(trial), steps, options, lazy, clear, via=via, about=about)


@check()
def moments(trial: Trial) -> None:
    """updates follow the two corrected averages"""
    _compare(trial, _gradients(trial, 4), NO_DECAY)
    _compare(trial, _gradients(trial, 2, size=20), NO_DECAY | {"lr": 0.5, "betas": (0.2, 0.6)})
    if trial.failure:  # a first step of nothing but NaN has many causes, which the second tells apart
        _compare(trial, _gradients(trial, 2), NO_DECAY, via=probes.last_update)


@check(moments)
def epsilon(trial: Trial) -> None:
    """eps is added after the correction and the root"""
    _compare(trial, _gradients(trial, 2), NO_DECAY | {"eps": 0.3})
    _compare(trial, _gradients(trial, 2, size=1e-8), NO_DECAY, " with gradients near 1e-8")


@check(moments)
def decay(trial: Trial) -> None:
    """weight decay shrinks the weights, apart from the gradient"""
    options = NO_DECAY | {"weight_decay": 0.4}
    _compare(trial, _gradients(trial, 3), options)
    weights = [trial.randn(*shape).tanh() for shape in ((), (2, 3, 2))]
    about = "AdamW on a scalar and a parameter (2, 3, 2), with lr=0.1 and weight_decay=0.4"
    trial.compare("AdamW", weights, [[weight.cos() for weight in weights]], options, via=probes.updates, about=about)


@check(epsilon, decay)
def defaults(trial: Trial) -> None:
    """the defaults hold, and a gradient of zeros is still an update"""
    _compare(trial, _gradients(trial, 2), {})
    steps = _gradients(trial, 1, size=0) + _gradients(trial, 3) + _gradients(trial, 8, size=0)
    _compare(trial, steps, {"lr": 0.5}, " with gradients of zeros at step 1 and from step 5")
    _compare(trial, _gradients(trial, 2, size=1e-8), NO_DECAY | {"betas": (0.0, 0.9), "eps": 0.0})


@check(decay)
def missing_gradients(trial: Trial) -> None:
    """a parameter with no gradient is skipped, and keeps its own count"""
    steps = _gradients(trial, 4)
    steps[0][1] = steps[2][0] = None
    note = " where parameter 2 has no gradient at step 1, and parameter 1 none at step 3"
    _compare(trial, steps, NO_DECAY | {"weight_decay": 0.4}, note)


@check(moments)
def generator(trial: Trial) -> None:
    """the parameters may come from a generator"""
    _compare(trial, _gradients(trial, 2), NO_DECAY, " given as a generator", lazy=True)
    blame_second_pass(trial, "adamw-generator-used-up")


@check(moments)
def own_state(trial: Trial) -> None:
    """each optimizer has a state of its own"""
    _compare(trial, _gradients(trial, 2), NO_DECAY, " while another AdamW is in use", via=probes.beside_another)


@check(missing_gradients)
def gradients(trial: Trial) -> None:
    """step leaves the gradients alone, and zero_grad sets them to None"""
    [given] = _gradients(trial, 1)
    about = "a step of AdamW and then zero_grad"
    trial.compare("AdamW", _weights(trial), [given[0], None, given[2]], via=probes.gradients_left, about=about)
    if not trial.run("AdamW", _weights(trial), given, via=probes.still_trainable, about=about, evidence=False):
        raise Failure("After a step, the parameters can no longer get gradients. Did you turn autograd off for good?")


@check(gradients)
def clearing(trial: Trial) -> None:
    """the averages and counts outlast zero_grad"""
    _compare(trial, _gradients(trial, 3), NO_DECAY, " with zero_grad between the steps", clear=True)
