import torch

from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.katas.attention_checks import qkv
from gptkata.grader.katas.function_checks import leaves_arguments_unchanged, passes_gradients_back


@check()
def powers_of_two(trial: Trial) -> None:
    """the slopes for a power of two fall geometrically to 1/256"""
    for heads in (4, 8, 1, 2, 16, 64):
        trial.compare("alibi_slopes", heads)


@check(powers_of_two)
def other_counts(trial: Trial) -> None:
    """other head counts add slopes from the next power of two"""
    for heads in (6, 3, 5, 12, 15, trial.random.randrange(17, 32), 112):
        trial.compare("alibi_slopes", heads)


def _slopes(trial: Trial, heads: int) -> torch.Tensor:
    """Not the standard ones, and far enough apart that a head with another's slope shows."""
    return 0.25 * (trial.randn(heads).argsort() + 1) + 0.1 * trial.random.random()


def _attend(trial: Trial, batch: int, heads: int, queries: int, keys: int, size: int) -> None:
    trial.compare("alibi_attention", *qkv(trial, batch, heads, queries, size, keys=keys), _slopes(trial, heads))


@check()
def penalty(trial: Trial) -> None:
    """each head's scores fall by its slope times the distance"""
    _attend(trial, 1, 2, 3, 3, 5)
    _attend(trial, 2, 3, 7, 7, 6)
    _attend(trial, 3, 4, 1, 1, 2)
    _attend(trial, 1, 2, 3, 3, 5)  # the same sizes with other slopes, so that a stored penalty goes stale


@check(penalty)
def steep_slopes(trial: Trial) -> None:
    """no slope is steep enough to lift a later key over the mask"""
    about = "alibi_attention on 40 positions, with slopes of 0.5 and 32"
    arguments = (*qkv(trial, 1, 2, 40, 3), torch.tensor([0.5, 32]))
    trial.compare("alibi_attention", *arguments, about=about)


@check(penalty)
def with_a_cache(trial: Trial) -> None:
    """with fewer queries than keys, the queries are the latest"""
    _attend(trial, 1, 2, 1, 4, 5)
    _attend(trial, 2, 4, 3, 7, 6)
    # Slopes are small over long distances, where float32 would otherwise round a shifted penalty too coarsely.
    trial.compare("alibi_attention", *qkv(trial, 1, 2, 3, 5, keys=300), _slopes(trial, 2) / 16)


@check(with_a_cache)
def gradients(trial: Trial) -> None:
    """gradients reach q, k and v, and no argument is changed"""
    tensors, slopes = qkv(trial, 2, 3, 4, 5, keys=6), _slopes(trial, 3)
    leaves_arguments_unchanged(trial, "alibi_attention", *tensors, slopes)
    passes_gradients_back(trial, "alibi_attention", *tensors, slopes, first=3)
