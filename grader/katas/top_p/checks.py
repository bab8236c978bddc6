import torch

from gptkata.grader.engine.judge.trial import Failure, Trial, check
from gptkata.grader.katas.function_checks import leaves_arguments_unchanged

MARGIN = 2e-3  # between top_p and every running total, so that rounding never decides who stays


def _logits(trial: Trial, rows: int, vocab: int, top_p: float, temperature: float = 1.0) -> torch.Tensor:
    """Rows from flat to sharp, in shuffled order and at different heights, with no two logits close."""
    spreads = torch.linspace(2, 7, rows)[:, None] * temperature / vocab
    logits = torch.zeros(rows, vocab)
    unsafe = torch.ones(rows, 1, dtype=torch.bool)
    while unsafe.any():
        ranks = trial.randn(rows, vocab).argsort() + 0.3 * trial.randn(rows, vocab).clamp(-1, 1)
        fresh = ranks * spreads * (1 + 0.1 * trial.randn(rows, 1).clamp(-2, 2)) + 2 * trial.randn(rows, 1)
        logits = torch.where(unsafe, fresh, logits)
        totals = (logits / temperature).softmax(-1).sort(descending=True).values.cumsum(-1)
        unsafe = ((totals[:, :-1] - top_p).abs() < MARGIN).any(-1, keepdim=True) & (top_p < 1)
    return logits


def _compare(trial: Trial, rows: int, vocab: int, *options: float) -> None:
    trial.compare("top_p_probs", _logits(trial, rows, vocab, *options), *options)


@check()
def nucleus(trial: Trial) -> None:
    """each row keeps the fewest likely tokens that reach top_p"""
    shares = torch.tensor([[0.15, 0.5, 0.05, 0.3]])
    about = "top_p_probs(the logs of [[0.15, 0.5, 0.05, 0.3]], 0.7)"
    trial.compare("top_p_probs", shares.log(), 0.7, about=about)
    for rows, vocab, top_p in ((3, 6, 0.8), (12, 7, 0.9), (9, 13, 0.6), (2, 150, 0.75)):
        _compare(trial, rows, vocab, top_p)


@check(nucleus)
def best_stays(trial: Trial) -> None:
    """the likeliest token stays, however small top_p is"""
    _compare(trial, 3, 5, 0.1)
    _compare(trial, 8, 6, 0.55)  # some rows pass it with one token, and some don't
    _compare(trial, 2, 7, 1e-6)
    _compare(trial, 2, 1, 0.5)


@check(nucleus)
def keeps_everything(trial: Trial) -> None:
    """top_p 1 keeps every token"""
    _compare(trial, 2, 5, 1.0)
    _compare(trial, 1, 1100, 1.0)
    _compare(trial, 200, 11, 1.0)  # so many rows that in some the total rounds to just under 1


@check(nucleus)
def temperature(trial: Trial) -> None:
    """the temperature acts before the nucleus is chosen"""
    for rows, vocab, top_p, heat in ((3, 6, 0.8, 0.4), (7, 9, 0.85, 3.0), (5, 12, 0.7, 0.05), (4, 8, 0.9, 100.0)):
        _compare(trial, rows, vocab, top_p, heat)
    if not trial.failed(keeps_everything):  # many answers have a path of their own for top_p 1
        _compare(trial, 2, 5, 1.0, 0.4)


@check(best_stays, temperature)
def tail_is_zero(trial: Trial) -> None:
    """a token outside the nucleus can never be drawn"""
    got = trial.run("top_p_probs", _logits(trial, 3, 8, 0.7), 0.7)
    if (left := float(got[trial.expected == 0].abs().max())) > 0:
        raise Failure(f"A token outside the nucleus has probability {left:.2g}, and not 0. How do you remove it?")


@check(best_stays, temperature)
def large_logits(trial: Trial) -> None:
    """large logits don't overflow, and are left unchanged"""
    # Dividing by a power of two is exact, so only a log-sum-exp rounds, by under 5e-4.
    for top_p, heat in ((0.8, 0.5), (0.8, 0.0625), (1.0, 0.5)):
        if top_p < 1 or not trial.failed(keeps_everything):
            logits = _logits(trial, 3, 6, top_p, heat) + torch.tensor([[980.0], [-980.0], [0.0]])
            about = f"top_p_probs(logits near ±1e3, {top_p}, {heat})"
            trial.compare("top_p_probs", logits, top_p, heat, about=about, tolerance=2e-3)
    for options in ((0.6,), (0.6, 0.5), (1.0, 0.5)):
        leaves_arguments_unchanged(trial, "top_p_probs", _logits(trial, 2, 5, *options), *options)
