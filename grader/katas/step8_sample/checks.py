from typing import Any

import torch

from gptkata.grader.engine.judge.trial import Failure, Trial, check
from gptkata.grader.engine.worker.probes import changed_arguments
from gptkata.grader.katas.chance import fits

from . import probes

VOCAB, DRAWS = 6, 2000
Case = tuple[torch.Tensor, tuple[Any, ...]]  # logits, and generate's options
Suspect = tuple[str, torch.Tensor]  # a mistake's id, and the probabilities that it leads to


def _logits(trial: Trial, rows: int, vocab: int, gap: float = 0.6) -> torch.Tensor:
    """No two in a row are close, and the rows lie at different heights, some below zero."""
    ranks = trial.randn(rows, vocab).argsort()
    heights = torch.linspace(-1.2, 0.2, rows)[:, None] * vocab * gap
    return gap * (ranks + 0.2 * trial.randn(rows, vocab).clamp(-1, 1)) + heights


@check()
def temperature(trial: Trial) -> None:
    """temperature sharpens or flattens each row"""
    trial.compare("next_token_probs", _logits(trial, 2, 4))
    for value in (0.5, 2.5, 0.05):
        trial.compare("next_token_probs", _logits(trial, 3, 7), value)


@check(temperature)
def greedy(trial: Trial) -> None:
    """temperature 0 is greedy"""
    trial.compare("next_token_probs", _logits(trial, 3, 5), 0.0)
    trial.compare("next_token_probs", _logits(trial, 1, 4), 0, 2)
    trial.compare("next_token_probs", _logits(trial, 3, 5, gap=100), 0.0)
    trial.compare("next_token_probs", 2e-3 * trial.randn(2, 4).argsort(), 0.0)
    trial.compare("next_token_probs", -torch.arange(4.0)[None], 0.0)
    first = trial.records[0].got
    if trial.failure and isinstance(first, torch.Tensor) and first.isnan().all():
        trial.failure.mistake = "temperature-zero-divides"


@check(temperature)
def top_k(trial: Trial) -> None:
    """top_k keeps the k largest logits of each row"""
    for rows, vocab, value, k in ((3, 6, 1.0, 3), (1, 5, 1.0, 2), (4, 4, 0.5, 2), (2, 7, 2.0, 1), (2, 5, 0.7, 5)):
        trial.compare("next_token_probs", _logits(trial, rows, vocab), value, k)
    trial.compare("next_token_probs", _logits(trial, 2, 5), 1.5, 9)


@check(greedy, top_k)
def large_logits(trial: Trial) -> None:
    """large logits don't overflow, and are left unchanged"""
    logits = _logits(trial, 2, 5) + torch.tensor([[990.0], [-990.0]])
    for options in ((), (0.8, 3), (0.05, 2)):
        about = f"next_token_probs(logits near ±1e3{''.join(f', {option}' for option in options)})"
        trial.compare("next_token_probs", logits, *options, about=about, tolerance=2e-3)
    for given in ((0.5, 2), (1.0, 2), (0.0,)):
        if trial.run("next_token_probs", _logits(trial, 2, 5), *given, via=changed_arguments, like=[0]):
            raise Failure("After the call, `logits` is different.", "argument-changed")


def _continue(trial: Trial, form_only: bool) -> None:
    # One logit towers over the rest, so any sampler at all picks it and only the loop is under test.
    table = 60 * torch.nn.functional.one_hot(trial.randint(23, 101), 23) - 30.0
    for batch, length, new, context in ((4, 2, 5, 9), (3, 2, 7, 4), (5, 6, 3, 4), (1, 1, 3, 1), (2, 3, 0, 4)):
        prompt = trial.randint(23, batch, length)
        about = f"generate(model, ids ({batch}, {length}), {new}, {context})"
        trial.compare("generate", table, prompt, new, context, via=probes.continued, about=about, form_only=form_only)
        if not trial.failure and not trial.records[-1].got[:, :length].equal(prompt):
            trial.failure = Failure(f"The result of {about} does not start with the prompt.")


@check(temperature)
def prompt_then_tokens(trial: Trial) -> None:
    """generate returns the prompt followed by the new tokens"""
    _continue(trial, form_only=True)


def _draw(trial: Trial, table: torch.Tensor, rows: int, calls: int, new: int, *options: float | None) -> torch.Tensor:
    about = f"generate(model, ids ({rows}, 1), {new}, 4{''.join(f', {option}' for option in options)})"
    arguments = (table, torch.zeros(rows, 1, dtype=torch.int64), calls, new, 4, *options)
    like = torch.zeros(calls, rows, 1 + new, dtype=torch.int64)
    drawn: torch.Tensor = trial.run("generate", *arguments, via=probes.sampled, about=about, like=like)[..., 1:]
    if drawn.min() < 0 or drawn.max() >= VOCAB:
        raise Failure(f"{about} returned an id outside the model's vocabulary.")
    return drawn


def _probabilities(trial: Trial, logits: torch.Tensor, heat: float = 1.0, k: int | None = None) -> torch.Tensor:
    row: torch.Tensor = trial.reference("next_token_probs", logits[None], heat, k)[0]
    return row


def _under_each_mistake(trial: Trial, logits: torch.Tensor, heat: float = 1.0, k: int | None = None) -> list[Suspect]:
    right = _probabilities(trial, logits, heat, k)
    return [
        ("never-samples", _probabilities(trial, logits, 0.0)),
        ("options-not-passed-on", _probabilities(trial, logits, 1.0, k)),
        ("options-not-passed-on", _probabilities(trial, logits, heat)),
        ("options-not-passed-on", _probabilities(trial, logits)),
        ("temperature-twice", _probabilities(trial, logits, heat * heat, k)),
        ("sampled-after-second-softmax", right.softmax(-1)),
        ("sampled-after-second-softmax", _probabilities(trial, logits.softmax(-1), heat, k)),
        ("uniform-among-top-k", (right > 0) / (right > 0).sum()),
    ]


def _sampling_mistake(trial: Trial, cases: list[Case], tallies: list[torch.Tensor]) -> str | None:
    if tallies[1].max() == DRAWS:  # no chance at all, or one draw for all rows, which would vary from step to step
        steps = _draw(trial, cases[1][0].expand(VOCAB, -1), 2, 1, 60)[0]
        if len(steps.unique()) > 1:
            return "one-draw-for-all-rows" if steps[0].equal(steps[1]) else None
    by_mistake = zip(*(_under_each_mistake(trial, logits, *options) for logits, options in cases), strict=True)
    fitting = {
        suspects[0][0]
        for suspects in by_mistake
        if all(fits(counts, chances) for counts, (_, chances) in zip(tallies, suspects, strict=True))
    }
    return fitting.pop() if len(fitting) == 1 else None


@check(prompt_then_tokens, greedy, top_k)
def sampling(trial: Trial) -> None:
    """generate draws from the probabilities, with temperature and top_k"""
    ranks = trial.randn(VOCAB).argsort()
    cases: list[Case] = [(1.5 * ranks, (3.0, 4)), (1.2 * ranks, ()), (0.2 * ranks, (0.4,)), (0.2 * ranks, (0.0,))]
    tallies = [
        _draw(trial, logits.expand(VOCAB, -1), 50 if 0 in options else DRAWS, 1, 1, *options).flatten()
        for logits, options in cases
    ]
    tallies = [drawn.bincount(minlength=VOCAB) for drawn in tallies]
    for (logits, options), counts in zip(cases, tallies, strict=True):
        expected = _probabilities(trial, logits, *options)
        if not fits(counts, expected):
            shares, wanted = ([round(p, 2) for p in row.tolist()] for row in (counts / counts.sum(), expected))
            given = (
                " and ".join(map("{} {}".format, ("temperature", "top_k"), options, strict=False))
                or "the default options"
            )
            raise Failure(
                f"With {given}, {int(counts.sum())} draws fell on the ids in shares {shares}, "
                f"where the probabilities are {wanted}.",
                _sampling_mistake(trial, cases, tallies),
            )


@check(sampling)
def continuation(trial: Trial) -> None:
    """each token is predicted from the last `context` ids"""
    _continue(trial, form_only=False)


@check(sampling)
def fresh_draws(trial: Trial) -> None:
    """every token of every call is a fresh draw"""
    drawn = _draw(trial, 0.01 * trial.randn(VOCAB, VOCAB), 40, 2, 2)
    if drawn[0].equal(drawn[1]):
        raise Failure("Two calls continued 40 prompts in exactly the same way.", "reseeded-sampler")
    if (drawn[..., 0] == drawn[..., 1]).float().mean() > 0.7:  # one in six is usual
        raise Failure("With a model that favours no id, the second new token keeps repeating the first.")
