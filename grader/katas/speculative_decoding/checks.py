"""The false-alarm rate is under 5 in 10^7 runs.

`fits` is asked about 28 cells, at 1e-10 each. The tests of shared and repeated draws add under 1e-20. The rest comes
from the 7 certain rejections: an answer that accepts when its float32 coin is exactly 0 keeps each once in 2^24.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch.nn.functional import one_hot

from gptkata.grader.engine.judge.trial import Failure, Trial, Undecided, check
from gptkata.grader.katas.chance import fits

from . import laws, probes

PLACES, SURE_VOCAB = 32, 7
VOCAB, ROWS, LOOKAHEAD = 4, 3000, 2
# Far enough apart that no two laws can be confused, and close enough that a third of the rows accept both guesses.
TARGET, DRAFT = torch.tensor([0.46, 0.23, 0.19, 0.12]), torch.tensor([0.17, 0.08, 0.30, 0.45])


def _sure_models(trial: Trial, ids: torch.Tensor, slips: list[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
    """Two models that leave nothing to chance. The draft is wrong about the new tokens slips[b] of row b."""
    following = trial.randn(PLACES, SURE_VOCAB).argsort()  # permutations, so rows that differ never meet
    guessed = following.clone()
    for last, wrong in zip(ids[:, -1].tolist(), slips, strict=True):
        for step, place in enumerate(range(ids.size(1) - 1, PLACES)):
            if step in wrong:
                guessed[place, last] = (following[place, last] + trial.random.randrange(1, SURE_VOCAB)) % SURE_VOCAB
            last = int(following[place, last])
    return 200.0 * one_hot(following, SURE_VOCAB), 200.0 * one_hot(guessed, SURE_VOCAB)


def _compare(trial: Trial, function: str, length: int, slips: list[list[int]], *options: int) -> None:
    """With sure models the tokens are known, and so is the number of target calls that they need."""
    ids = trial.randn(length, SURE_VOCAB).argsort().T[: len(slips)]
    drafts = "a draft that is sometimes wrong" if any(slips) else "a draft that is always right"
    about = f"{function}(a target that is sure of every token, {drafts}, ids {tuple(ids.shape)}, "
    about += f"{', '.join(map(str, options))})"
    trial.compare(function, *_sure_models(trial, ids, slips), ids, *options, via=probes.counted, about=about)
    if trial.failure:
        return
    calls, needed = trial.records[-1].got["_calls"], trial.expected["_calls"]
    if calls > max(needed, 1):
        mistake = "speculative-target-called-often" if function == "speculate" else "speculative-rounds-wasted"
        raise Failure(f"For {about}, the target was called {calls} times, where {needed} would do.", mistake)


@check()
def perfect_draft(trial: Trial) -> None:
    """a perfect draft gets lookahead + 1 tokens from one target call"""
    for rows, length, lookahead in ((2, 4, 3), (5, 2, 4), (1, 1, 1), (2, 7, 9)):
        _compare(trial, "speculate", length, [[]] * rows, lookahead)


def _rotating(chances: torch.Tensor) -> torch.Tensor:
    """A table in which the step from the last id to the next, modulo V, follows `chances` (places, V)."""
    return torch.stack([chances.log().roll(last, -1) + 2 * last for last in range(VOCAB)], dim=1)


def _steps(before: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
    if tokens.min() < -1 or tokens.max() >= VOCAB:
        raise Failure("A new token is outside the models' vocabulary.")
    return tokens.diff(prepend=before) % VOCAB


def _sample_rounds(trial: Trial, p: torch.Tensor, q: torch.Tensor, ids: torch.Tensor, calls: int) -> torch.Tensor:
    about = f"speculate(target, draft, ids {tuple(ids.shape)}, {LOOKAHEAD})"
    like = torch.zeros(calls, len(ids), LOOKAHEAD + 1, dtype=torch.int64)
    arguments = (_rotating(p), _rotating(q), ids, LOOKAHEAD, calls)
    tokens: torch.Tensor = trial.run("speculate", *arguments, via=probes.rounds, about=about, like=like)
    return tokens


@dataclass
class _Sample:
    """One large round. Ids are counted on from the id before them, so that all rows follow the same laws."""

    p: torch.Tensor  # (LOOKAHEAD + 1, V)
    q: torch.Tensor
    steps: torch.Tensor  # (ROWS, LOOKAHEAD + 1)
    kept: torch.Tensor  # (ROWS,), how many guesses were accepted


def _sample(trial: Trial) -> _Sample:
    # Each place has its own order, so that reading one place's probabilities for another's shows.
    orders = trial.randn(VOCAB).argsort()[torch.tensor([[0, 1, 2, 3], [2, 3, 1, 0], [3, 0, 2, 1]])].argsort()
    p, q, ids = TARGET[orders], DRAFT[orders], trial.randint(VOCAB, ROWS, LOOKAHEAD + 2)
    tokens = _sample_rounds(trial, p, q, ids, 1)[0]
    return _Sample(p, q, _steps(ids[:, -1:], tokens), (tokens >= 0).sum(1) - 1)


def _shares(weights: torch.Tensor) -> list[float]:
    return [round(share, 2) for share in (weights / weights.sum()).tolist()]


def _hold_to(sample: _Sample, laws_of: Callable[..., laws.Laws], outcomes: dict[int, torch.Tensor], what: str) -> None:
    """Fail unless the outcomes at each place follow the right law. Name a mistake if it alone fits them all."""
    candidates = {place: laws_of(sample.p[place], sample.q[place]) for place in outcomes}
    tallies = {place: seen.bincount(minlength=len(candidates[place][0][1])) for place, seen in outcomes.items()}
    tallies = {place: counts for place, counts in tallies.items() if counts.any()}
    for place, counts in tallies.items():
        if not fits(counts, right := candidates[place][0][1]):
            fitting = {
                mistake
                for number, (mistake, _) in enumerate(candidates[place])
                if all(fits(tallies[other], candidates[other][number][1]) for other in tallies)
            }
            raise Failure(
                f"For new token {place + 1}, the target's probabilities were {_shares(sample.p[place])} and the "
                f"draft's {_shares(sample.q[place])}. Over {int(counts.sum())} rows, {what} {_shares(counts)}, "
                f"where {_shares(right)} was expected.",
                fitting.pop() if len(fitting) == 1 else None,
            )


@check(perfect_draft)
def own_coins(trial: Trial) -> None:
    """no two guesses share a coin"""
    # Verdicts that never vary at all are left for the next check to explain.
    p, q = torch.tensor([[0.45, 0.55, 0, 0]]), torch.tensor([[1.0, 0, 0, 0]])
    first, second = (_sample_rounds(trial, p, q, trial.randint(VOCAB, 20, 1), 16)[..., 1:] >= 0).unbind(-1)
    if first.any() and not first.all():
        for alike, who in ((first[:, :1], "all 20 rows of a call"), (second, "the two guesses of a row")):
            if (first == alike).all():
                message = f"In 16 calls with p / q = 0.45 for every guess, {who} always passed or failed together."
                raise Failure(message, "speculative-coin-shared")


@check(own_coins)
def acceptance(trial: Trial) -> None:
    """each guess is accepted with chance min(1, p / q)"""
    sample = trial.once(_sample)
    verdicts = {
        place: sample.steps[:, place].where(sample.kept > place, VOCAB)[sample.kept >= place]
        for place in range(LOOKAHEAD)
    }
    _hold_to(sample, laws.acceptance, verdicts, "the shares that accepted each token, and last that rejected, were")


@check(acceptance)
def near_misses(trial: Trial) -> None:
    """a guess that the target nearly agrees with is still rejected at times"""
    # Near 1, a chance can be measured far more finely than in the middle.
    p, q, rows = torch.tensor([[0.9, 0.1, 0, 0]]), torch.tensor([[1.0, 0, 0, 0]]), 1000
    accepted = int((_sample_rounds(trial, p, q, trial.randint(VOCAB, rows, 1), 1)[0, :, 1] >= 0).sum())
    if not fits(torch.tensor([accepted, rows - accepted]), p[0, :2]):
        raise Failure(f"Of {rows} first guesses with p / q = 0.9, {accepted} were accepted. What is your coin held to?")


@check(acceptance)
def replacement(trial: Trial) -> None:
    """a rejected guess's replacement restores the target's distribution"""
    sample = trial.once(_sample)
    drawn = {place: sample.steps[sample.kept == place, place] for place in range(LOOKAHEAD)}
    _hold_to(sample, laws.replacement, drawn, "the replacements of rejected guesses fell in shares")


@check(acceptance)
def extra_token(trial: Trial) -> None:
    """the token after the last guess follows the target"""
    sample = trial.once(_sample)
    drawn = {LOOKAHEAD: sample.steps[sample.kept == LOOKAHEAD, LOOKAHEAD]}
    _hold_to(sample, laws.extra, drawn, "all of whose guesses were accepted, it fell in shares")


@check(perfect_draft)
def first_rejection(trial: Trial) -> None:
    """each row stops at its own first rejection"""
    if trial.failed(replacement) and trial.named:
        raise Undecided  # a wrong replacement may be random even with sure models, and look like another by chance
    _compare(trial, "speculate", 2, [[1], [], [0], [3]], 4)


@check(replacement, extra_token)
def fresh_draws(trial: Trial) -> None:
    """every call draws afresh"""
    # Two rounds of one row agree less than half the time, so 80 rows all do less than once in 10^24.
    first, second = _sample_rounds(trial, TARGET[None], DRAFT[None], trial.randint(VOCAB, 80, 1), 2)
    if first.equal(second):
        raise Failure("Two calls continued 80 prompts in exactly the same way.", "speculative-reseeded")


@check(first_rejection, replacement, extra_token)
def generation(trial: Trial) -> None:
    """speculative_generate adds exactly new_tokens, in few target calls"""
    # A draft that errs comes first, and often, so that swapped models are not taken for wasted calls or bad luck.
    erring = ((2, [1, 7], 14, 4), (3, [0], 2, 2), (1, [0], 3, 1))
    for length, slips, new_tokens, lookahead in (*erring, (3, [], 6, 3), (1, [], 1, 2), (4, [], 0, 2)):
        _compare(trial, "speculative_generate", length, [slips], new_tokens, lookahead)


@check(generation)
def generated_text(trial: Trial) -> None:
    """a long text follows the target's distribution"""
    p, q, new_tokens = torch.tensor([0.5, 0.5, 0, 0]), torch.tensor([0.55, 0.25, 0.2, 0]), 100
    ids = trial.randint(VOCAB, 1, 1)
    about = f"speculative_generate(target, draft, ids (1, 1), {new_tokens}, 3)"
    like = {"output": torch.zeros(1, 1 + new_tokens, dtype=torch.int64), "_calls": 0}
    arguments = (_rotating(p[None]), _rotating(q[None]), ids, new_tokens, 3)
    text = trial.run("speculative_generate", *arguments, via=probes.counted, about=about, like=like)["output"]
    if not fits(counts := _steps(ids, text[:, 1:])[0].bincount(minlength=VOCAB), p):
        raise Failure(
            f"For {about}, the tokens fell in shares {_shares(counts)}, where the target's probabilities are "
            f"{_shares(p)}. Does every token come from a round like speculate's?"
        )
