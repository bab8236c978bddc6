import torch

from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.katas.function_checks import blame_second_pass

from . import probes

SHAPES = ((3, 4), (5,), (2, 3, 2), ())


def _compare(trial: Trial, norm: float, max_norm: float, missing: tuple[int, ...] = (), lazy: bool = False) -> None:
    """Clip four parameters whose gradients have the given norm, except that those in `missing` have none."""
    # No entry is near zero, so that leaving out even the scalar shows.
    drawn = {place: trial.randn(*shape) for place, shape in enumerate(SHAPES) if place not in missing}
    drawn = {place: noise + noise.sign() for place, noise in drawn.items()}
    length = sum(float(noise.square().sum()) for noise in drawn.values()) ** 0.5
    gradients: list[torch.Tensor | None] = [
        drawn[place] * (norm / length) if place in drawn else None for place in range(len(SHAPES))
    ]
    about = f"clip_gradients on {'a generator of ' * lazy}four parameters with max_norm={max_norm}, where "
    about += f"the norm is {norm:g}" + (f" and {len(missing)} have no gradient" if missing else "")
    weights = [trial.randn(*shape) for shape in SHAPES]
    trial.compare("clip_gradients", weights, gradients, max_norm, lazy, via=probes.clipped, about=about)


@check()
def clipping(trial: Trial) -> None:
    """long gradients are all scaled by one factor, and the old norm is returned"""
    _compare(trial, trial.random.randint(10, 20), 2.5)
    _compare(trial, 1.05, 1.0)
    _compare(trial, 0.8, 0.5)
    _compare(trial, 1e5, 1.0)


@check(clipping)
def short_gradients(trial: Trial) -> None:
    """short gradients, and gradients of zeros, are left alone"""
    for norm, max_norm in ((3.0, 7.0), (0.95, 1.0), (0.1, 1.0), (0.0, 1.0)):
        _compare(trial, norm, max_norm)


@check(clipping)
def missing_gradients(trial: Trial) -> None:
    """parameters with no gradient are skipped"""
    _compare(trial, 6.0, 2.0, missing=(0, 2))


@check(missing_gradients, short_gradients)
def no_gradients(trial: Trial) -> None:
    """with no gradient at all, the norm is 0.0"""
    _compare(trial, 0.0, 2.0, missing=(0, 1, 2, 3))
    if trial.failure and trial.failure.crash:  # the same call has passed with some gradients, and with zeros
        trial.failure.mistake = "clipping-needs-a-gradient"


@check(clipping)
def generator(trial: Trial) -> None:
    """the parameters may come from a generator"""
    _compare(trial, 6.0, 2.0, lazy=True)
    blame_second_pass(trial, "clipping-generator-used-up")
