from collections.abc import Callable

import torch

from gptkata.grader.engine.judge.likeness import brief
from gptkata.grader.engine.judge.trial import Trial, check

from . import probes

ROWS = 31 * probes.LONGEST
IDS, SCORES = "tensor of ids", "tensor of scores"


def _table(trial: Trial, vocab: int, spread: float = 1.0) -> torch.Tensor:
    """Rows of logits at different heights, so that they must be normalised before they are compared."""
    return spread * trial.randn(ROWS, vocab) + 3 * trial.randn(ROWS, 1)


def _compare(
    trial: Trial,
    new_table: Callable[[], torch.Tensor],
    prompt: torch.Tensor,
    *options: int,
    wanted: Callable[[torch.Tensor], object] = lambda new_ids: True,
) -> None:
    """Draw models until one gives a `wanted` result that hangs on no near tie."""

    def search(table: torch.Tensor) -> torch.Tensor:
        ids: torch.Tensor = trial.reference("beam_search", table, prompt, *options, via=probes.searched)[IDS]
        return ids

    while True:
        table = new_table()
        # A near tie tips one way under this nudge and the other way under its opposite.
        nudge = 3e-3 * table.std(-1).mean() * trial.randn(*table.shape)
        if wanted((ids := search(table + nudge))[:, len(prompt) :]) and ids.equal(search(table - nudge)):
            break
    given = ", ".join(map("{}={}".format, ("new_tokens", "beams", "end"), options, strict=False))
    about = f"beam_search(a model with V = {table.size(1)}, {brief(prompt.tolist())}, {given})"
    trial.compare("beam_search", table, prompt, *options, via=probes.searched, about=about)


@check()
def best_texts(trial: Trial) -> None:
    """each step keeps the best of all the extensions"""
    for length, new_tokens, beams in ((2, 1, 3), (1, 2, 3), (3, 4, 1), (2, 6, 4), (4, 5, 3), (70, 2, 2)):
        _compare(trial, lambda: _table(trial, 7), trial.randint(7, length), new_tokens, beams)


@check(best_texts)
def wide_beam(trial: Trial) -> None:
    """there may be more beams than tokens"""
    _compare(trial, lambda: _table(trial, 3), trial.randint(3, 2), 4, 5)
    _compare(trial, lambda: _table(trial, 2), trial.randint(2, 1), 3, 8)


def _has_lost_scores(scores: object, expected: torch.Tensor) -> bool:
    """The best score, near 0, is right. The others, near -300, are -inf or stop at the log of an epsilon."""
    if not isinstance(scores, torch.Tensor) or scores.shape != expected.shape:
        return False
    rest = scores[1:]
    return bool(abs(scores[0] - expected[0]) < 1e-3 and (rest.isneginf() | ((rest > -104) & (rest < -10))).all())


@check(best_texts)
def tiny_probabilities(trial: Trial) -> None:
    """scores survive probabilities too small for a float"""

    def steep() -> torch.Tensor:
        return _table(trial, 5, spread=10) + 300 * (trial.randn(ROWS, 5).argsort() == 0)

    _compare(trial, steep, trial.randint(5, 2), 2, 3)
    got, expected = trial.records[-1].got, trial.expected
    # Lost scores tie, so the ids depend on style and no edit need match them.
    if trial.failure and isinstance(got, dict) and _has_lost_scores(got.get(SCORES), expected[SCORES]):
        trial.failure.mistake = "beam-underflow"


def _compare_ending(trial: Trial, prompt: list[int], end: int, lift: float, wanted: Callable[..., object]) -> None:
    """`lift` is added to the logit of `end`, and `wanted` is asked about the places (beams, steps) that hold it."""

    def new_table() -> torch.Tensor:
        return _table(trial, 6) + lift * (torch.arange(6) == end)

    _compare(trial, new_table, torch.tensor(prompt), 5, 3, end, wanted=lambda new_ids: wanted(new_ids == end))


def _some_finish(ended: torch.Tensor) -> bool:
    """One text finishes with two steps to go, and another goes on."""
    return bool(ended[:, -3].any() and not ended[:, -2].all())


@check(best_texts)
def finished_texts(trial: Trial) -> None:
    """a finished text keeps its score and competes for a place"""
    for end in (5, 2, 4):
        _compare_ending(trial, trial.randint(2, 2).tolist(), end, -0.3, _some_finish)
    _compare_ending(trial, [1], 3, 2.5, lambda ended: ended[:, -3].all())


@check(finished_texts)
def overtaken(trial: Trial) -> None:
    """a finished text that is overtaken loses its place for good"""
    # The text that ends at once is second after one step and third after two. It would be first after three.
    steps = torch.tensor([[0.7, 0.05, 0.05, 0.2], [0.02, 0.55, 0.41, 0.02], [0.32, 0.3, 0.28, 0.1]]).log()
    by_row = steps[torch.arange(ROWS) % probes.LONGEST % len(steps)]
    _compare(trial, lambda: by_row + 0.03 * trial.randn(ROWS, 4).clamp(-2, 2), trial.randint(3, 1), 3, 2, 3)


@check(finished_texts)
def any_end(trial: Trial) -> None:
    """`end` may be 0, and may stand in the prompt"""
    for prompt, end in (([3, 1], 0), ([2, 4], 4), ([5, 1, 2], 5)):
        _compare_ending(trial, prompt, end, -0.3, _some_finish)


@check(wide_beam, overtaken, any_end)
def wide_beam_with_end(trial: Trial) -> None:
    """finished texts may leave a step with too few candidates"""
    _compare(trial, lambda: _table(trial, 2), torch.tensor([0]), 5, 5, 1)
