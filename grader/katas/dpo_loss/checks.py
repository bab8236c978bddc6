import torch

from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.katas.function_checks import (
    is_differentiable_and_pure,
    leaves_arguments_unchanged,
    passes_gradients_back,
)
from gptkata.grader.katas.masks import answer_mask


def _batch(trial: Trial, rows: int, length: int, vocab: int, spread: float = 2.0) -> list[torch.Tensor]:
    logits = spread * trial.randn(rows, length, vocab).clamp(-3, 3)
    return [logits, trial.randint(vocab, rows, length), answer_mask(trial, rows, length)]


@check()
def log_probs(trial: Trial) -> None:
    """an answer's tokens are scored by the logits before them"""
    for sizes in ((2, 6, 5), (4, 9, 7), (1, 2, 3), (5, 14, 3), (2, 140, 3)):
        trial.compare("answer_log_probs", *_batch(trial, *sizes))


@check(log_probs)
def large_logits(trial: Trial) -> None:
    """large logits give finite log-probabilities"""
    logits, ids, mask = _batch(trial, 3, 12, 8, spread=300)
    logits[-1] /= 100
    trial.compare("answer_log_probs", logits, ids, mask, about="answer_log_probs on logits up to ±1e3")


@check(log_probs)
def logit_gradients(trial: Trial) -> None:
    """gradients flow back to the logits, and no argument is changed"""
    is_differentiable_and_pure(trial, "answer_log_probs", *_batch(trial, 3, 7, 5))


def _pairs(trial: Trial, leads: list[float], beta: float) -> list[torch.Tensor]:
    """Log-probabilities with about these leads in reward. They are multiples of 1/64, so their sums are exact."""
    count = len(leads)
    gaps = torch.tensor(leads) * (1 + 0.1 * trial.randn(count).clamp(-2, 2)) / beta
    gaps = (64 * gaps).round() / 64
    ref_chosen, ref_rejected = -20 - trial.randint(1280, 2, count) / 64
    drift = -1 - trial.randint(256, count) / 64
    return [ref_chosen + drift + gaps.clamp(max=0), ref_rejected + drift - gaps.clamp(min=0), ref_chosen, ref_rejected]


@check()
def loss(trial: Trial) -> None:
    """the loss rewards a lead over the reference, scaled by beta"""
    for leads, beta in (([1.5, -0.4], 0.5), ([0.3, -2, 3, 1, -0.7], 0.1), ([-1.2], 0.25), ([2, 0.6, -0.3], 2.0)):
        trial.compare("dpo_loss", *_pairs(trial, leads, beta), beta)


def _with_gradients(trial: Trial, leads: list[float], beta: float, about: str = "") -> None:
    about = f"dpo_loss on {len(leads)} pairs with {about or 'leads of either sign'}, and beta {beta}"
    passes_gradients_back(trial, "dpo_loss", *_pairs(trial, leads, beta), beta, first=2, about=about)


@check(loss)
def policy_gradients(trial: Trial) -> None:
    """gradients reach the policy, even while it equals the reference"""
    _with_gradients(trial, [0.8, -1.5, 2.5], 0.3)
    _with_gradients(trial, [0.0, 0.0], 0.5, "leads of exactly 0")


@check(loss)
def arguments_unchanged(trial: Trial) -> None:
    """dpo_loss leaves its arguments unchanged"""
    leaves_arguments_unchanged(trial, "dpo_loss", *_pairs(trial, [1.5, -0.4], 0.5), 0.5)


@check(policy_gradients)
def large_leads(trial: Trial) -> None:
    """leads of ±1e3 give a finite loss and gradient"""
    about = "dpo_loss on 3 pairs with leads near 800, -800 and 1, and beta 0.5"
    trial.compare("dpo_loss", *_pairs(trial, [800, -800, 1], 0.5), 0.5, about=about)
    if not trial.failure:
        _with_gradients(trial, [800, -800, 1], 0.5, "leads near 800, -800 and 1")
