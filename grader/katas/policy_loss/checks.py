from typing import Any

import torch

from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.katas.function_checks import leaves_arguments_unchanged, passes_gradients_back
from gptkata.grader.katas.masks import answer_mask

# Leaves room for the stub's epsilon, and for rounding in a loss whose gains nearly cancel.
TOLERANCE = 1e-3


def _rewards(trial: Trial, prompts: int, answers: int) -> torch.Tensor:
    """Each group has its own level and its own spread, which is large beside any epsilon."""
    ranks = trial.randn(prompts, answers).argsort() + 0.2 * trial.randn(prompts, answers).clamp(-1, 1)
    return ranks * torch.linspace(1.5, 4, prompts)[:, None] + 3 * trial.randn(prompts, 1)


@check()
def advantages(trial: Trial) -> None:
    """each reward is measured against its own group"""
    for shape in ((2, 3), (4, 4), (3, 8), (1, 2)):
        trial.compare("group_advantages", _rewards(trial, *shape), tolerance=TOLERANCE)
    about = "group_advantages([[0, 1, 0, 0], [1, 0, 1, 0]])"
    trial.compare("group_advantages", torch.tensor([[0.0, 1, 0, 0], [1, 0, 1, 0]]), about=about, tolerance=TOLERANCE)


@check(advantages)
def equal_rewards(trial: Trial) -> None:
    """a group of equal rewards gets zeros, and the rewards are unchanged"""
    rewards = _rewards(trial, 3, 4)
    rewards[0], rewards[2] = 1, 0
    about = "group_advantages on 3 groups, of which the first is all ones and the last all zeros"
    trial.compare("group_advantages", rewards, about=about, tolerance=TOLERANCE)
    leaves_arguments_unchanged(trial, "group_advantages", _rewards(trial, 2, 3))


def _batch(trial: Trial, rows: int, length: int, clip: float, moves: list[float]) -> list[Any]:
    """Each row cycles through ratios near 1 + clip * move. Moves keep away from ±1, where the loss has corners."""
    cycle = torch.tensor(moves)[(torch.arange(length) + trial.randint(len(moves), rows, 1)) % len(moves)]
    ratios = 1 + clip * cycle * (1 + 0.1 * trial.randn(rows, length).clamp(-2, 2))
    old = -1 - 2 * trial.randn(rows, length).abs()
    signs = 1 - 2 * (torch.arange(rows) % 2)
    gains = signs * torch.linspace(1.5, 0.5, rows) * (1 + 0.1 * trial.randn(rows).clamp(-2, 2))
    return [old + ratios.log(), old, gains, answer_mask(trial, rows, length), clip]


def _both_signs(trial: Trial, moves: list[float], about: str, gradients: bool = False) -> None:
    for rows, length, clip in ((2, 7, 0.2), (6, 10, 0.1), (1, 5, 0.3)):
        batch = _batch(trial, rows, length, clip, moves)
        for sign in (1, -1):  # the first row is long enough to hold every move, so it meets each with both signs
            arguments = (*batch[:2], sign * batch[2], *batch[3:])
            words = f"policy_loss on ({rows}, {length}) tokens with {about}, and clip {clip}"
            if gradients:
                passes_gradients_back(trial, "policy_loss", *arguments, first=1, about=words, tolerance=TOLERANCE)
            else:
                trial.compare("policy_loss", *arguments, about=words, tolerance=TOLERANCE)


@check()
def small_moves(trial: Trial) -> None:
    """the loss is minus the mean of ratio times advantage, where counted"""
    _both_signs(trial, [0.8, -0.3, 0.5], "every ratio inside the clip range")


@check(small_moves)
def clipping(trial: Trial) -> None:
    """clipping caps a gain and never hides a loss"""
    _both_signs(trial, [4, -2, 0.5, -1.4], "ratios above, below and inside the clip range")


@check(clipping)
def unlikely_tokens(trial: Trial) -> None:
    """ratios stay right for unlikely tokens, and when T is B or 1"""
    now, old, gains, mask, clip = _batch(trial, 3, 6, 0.2, [4, -2, 0.5, -1.4])
    about = "policy_loss on (3, 6) tokens with log-probabilities near -25"
    trial.compare("policy_loss", now - old - 25, 0 * old - 25, gains, mask, clip, about=about, tolerance=TOLERANCE)
    square = [tensor.repeat_interleave(2, 0) for tensor in (now, old, gains, mask)]
    trial.compare("policy_loss", *square, clip, tolerance=TOLERANCE)
    trial.compare("policy_loss", now[:, :1], old[:, :1], gains, torch.ones(3, 1).bool(), clip, tolerance=TOLERANCE)


@check(clipping)
def gradients(trial: Trial) -> None:
    """gradients reach the tokens that are not clipped, and no argument is changed"""
    leaves_arguments_unchanged(trial, "policy_loss", *_batch(trial, 2, 7, 0.2, [3, -2, 0.5]))
    _both_signs(trial, [3, -2, 0, 0.5], "ratios above, below and inside the clip range", gradients=True)
