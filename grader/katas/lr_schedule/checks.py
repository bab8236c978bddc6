from collections.abc import Iterable

from gptkata.grader.engine.judge.trial import Trial, check

from . import probes

ROUNDING = 1e-5  # room for an answer that works in float32


def _schedule(trial: Trial) -> tuple[float, float, int, int]:
    """Short, so that being one step out shows. The warm-up's first rate lies under min_lr."""
    draw = trial.random
    return draw.randint(60, 90) / 100, draw.randint(23, 29) / 100, draw.randint(5, 7), draw.randint(17, 23)


def _compare(trial: Trial, steps: Iterable[int], *schedule: float) -> None:
    about = "learning_rate with max_lr={}, min_lr={}, warmup_steps={} and total_steps={}".format(*schedule)
    trial.compare("learning_rate", list(steps), *schedule, via=probes.rates, about=about, tolerance=ROUNDING)


@check()
def warm_up(trial: Trial) -> None:
    """the rate rises in a straight line to max_lr"""
    high, low, warmup, total = _schedule(trial)
    _compare(trial, range(warmup), high, low, warmup, total)
    _compare(trial, (0, 999, 1999), 6e-4, 6e-5, 2000, 60_000)


@check()
def decay(trial: Trial) -> None:
    """it then falls along half a cosine to min_lr"""
    high, low, warmup, total = _schedule(trial)
    _compare(trial, range(warmup, total + 1), high, low, warmup, total)
    _compare(trial, (2000, 9000, 31_000, 60_000), 6e-4, 0.0, 2000, 60_000)


@check(decay)
def past_the_end(trial: Trial) -> None:
    """after total_steps it stays at min_lr"""
    high, low, warmup, total = _schedule(trial)
    _compare(trial, (total + 1, total + 5, 2 * total, 100 * total + 3), high, low, warmup, total)


@check(warm_up, past_the_end)
def short_phases(trial: Trial) -> None:
    """the warm-up may be absent, and either phase one step long"""
    high, low, warmup, _ = _schedule(trial)
    for phases in ((0, 4), (1, 4), (warmup, warmup + 1), (0, 1)):
        _compare(trial, range(phases[1] + 2), high, low, *phases)
    _compare(trial, range(6), high, high, 2, 4)
