import math
from typing import Any

import torch

from gptkata.grader.engine.judge.trial import Failure, Trial, check
from gptkata.grader.engine.worker.probes import named_parts
from gptkata.grader.katas.attention_checks import qkv
from gptkata.grader.katas.function_checks import leaves_arguments_unchanged

from . import probes

# There are 23 tiles, so a right answer may hold a dozen temporaries of a tile's size and stay under the limit.
QUERIES, KEYS, TILE = 31, 367, 16
ROUNDING_NEAR_1000 = 5e-3  # float32 holds such a score to 1e-4, and that error passes into its weight


def _add(trial: Trial, top: torch.Tensor, scores: torch.Tensor, about: str) -> None:
    started = top.isfinite()
    total, mixed = (1 + trial.randn(*top.shape).abs()) * started, trial.randn(*top.shape[:3], 6) * started
    v = trial.randn(*scores.shape[:2], scores.size(3), 6)
    names = ["new top", "new total", "new mixed"]
    trial.compare("add_tile", names, top, total, mixed, scores, v, via=named_parts, about=f"add_tile on {about}")


def _around(trial: Trial, scores: torch.Tensor) -> torch.Tensor:
    """Old tops that lie by turns below and above the best of these scores."""
    best = scores.amax(-1, keepdim=True)
    signs = (-1) ** torch.arange(scores.size(2))[:, None]
    return best - signs * (0.5 + trial.randn(*best.shape).abs())


@check()
def running_sums(trial: Trial) -> None:
    """add_tile keeps its sums relative to the running maximum"""
    for shape in ((1, 1, 2, 3), (2, 3, 5, 4), (3, 2, 4, 1)):
        scores = 2 * trial.randn(*shape)
        _add(trial, _around(trial, scores), scores, f"scores {shape}")
    _add(trial, torch.full((2, 3, 5, 1), -math.inf), trial.randn(2, 3, 5, 4), "the first tile")


@check(running_sums)
def extreme_tiles(trial: Trial) -> None:
    """add_tile copes with hidden keys and very large scores"""
    scores = trial.randn(2, 3, 5, 4)
    top = _around(trial, scores)
    hidden = torch.ones(5, 4, dtype=torch.bool).triu()
    _add(trial, top, scores.masked_fill(hidden, -math.inf), "a tile that is hidden entirely from query 0")
    heights = torch.tensor([0.0, 900, -900, 900, -900])[:, None]
    _add(trial, top + heights, scores + heights, "scores near ±900")
    _add(trial, top - heights, scores + heights, "scores far above or below the old top")


def _attend(trial: Trial, shape: tuple[int, ...], keys: int, tile: int, causal: bool) -> None:
    trial.compare("tiled_attention", *qkv(trial, *shape, keys=keys), tile, causal)


@check(extreme_tiles)
def any_tile(trial: Trial) -> None:
    """the result is exact attention, for any tile size"""
    _attend(trial, (1, 1, 3, 5), 4, 2, False)
    _attend(trial, (2, 3, 5, 6), 11, 4, False)
    _attend(trial, (3, 2, 7, 5), 4, 9, False)
    _attend(trial, (2, 4, 1, 5), 3, 1, False)


@check(any_tile)
def causal_tiles(trial: Trial) -> None:
    """the causal mask follows each tile's place in the text"""
    for shape, tile in (((1, 1, 4, 3), 2), ((2, 3, 11, 6), 4), ((3, 2, 4, 5), 9), ((2, 4, 3, 5), 1)):
        _attend(trial, shape, shape[2], tile, True)


@check(causal_tiles)
def large_scores(trial: Trial) -> None:
    """scores near ±1000 are safe, and no argument is changed"""
    q, k, v = qkv(trial, 3, 2, 7, 4)
    # Channel 0 adds 0 or ±998 to each score, and the others at most 1.5: the very edge of the stub's range.
    q, k = q.clamp(-1, 1), k.clamp(-1, 1)
    q[..., 0], k[..., 0] = torch.tensor([0.0, 998, -998])[:, None, None] / 16, 32
    for causal in (False, True):
        about = f"tiled_attention with causal={causal}, and scores near 0, 998 and -998 in the batch's three rows"
        trial.compare("tiled_attention", q, k, v, 3, causal, about=about, tolerance=ROUNDING_NEAR_1000)
    if not trial.failure:
        leaves_arguments_unchanged(trial, "tiled_attention", *qkv(trial, 2, 3, 5, 6), 2, True)


def _metered(trial: Trial, queries: int, keys: int, tile: int, causal: bool) -> tuple[dict[str, Any], str]:
    """One head of size 2, so that q, k, v and any copies of them are small beside the scores."""
    about = f"tiled_attention on {queries} queries and {keys} keys, with tile={tile} and causal={causal}"
    arguments = (*qkv(trial, 1, 1, queries, 2, keys=keys), tile, causal)
    trial.compare("tiled_attention", *arguments, via=probes.metered, about=about, evidence=False)
    if trial.failure:
        raise trial.failure
    seen: dict[str, Any] = trial.records[-1].got
    if seen["_written"] < queries * keys // 2:
        raise Failure(f"In {about}, torch did not compute the scores, so their memory can't be measured.")
    return seen, about


def _refuse_a_full_matrix(seen: dict[str, Any], about: str, pairs: int, mistake: str) -> None:
    if seen["_largest"] >= pairs:
        message = f"In {about}, one tensor had {seen['_largest']:,} entries: enough for all {pairs:,} pairs."
        raise Failure(message, mistake)


def _many_keys(trial: Trial) -> tuple[dict[str, Any], str]:
    return _metered(trial, QUERIES, KEYS, TILE, causal=False)


def _refuse_to_exponentiate(shapes: list[list[int]], about: str, mistake: str | None) -> None:
    if shapes:
        raise Failure(f"In {about}, scores of shape {tuple(shapes[-1][:8])} went through exp or softmax.", mistake)


def _refuse_a_fixed_tile(trial: Trial) -> None:
    (small, _), (large, _) = (_metered(trial, 1, 12, tile, causal=False) for tile in (2, 5))
    one_key_at_a_time = all(math.prod(shape[:8]) == 1 for shape in small["_exponentiated"])
    same_work = all(small[measure] == large[measure] for measure in ("_written", "_exponentiated"))
    if same_work and not one_key_at_a_time:
        raise Failure(
            "On 12 keys, tiled_attention does the same work with tile=2 as with tile=5.", "tiled-size-ignored"
        )


@check(large_scores)
def never_all_scores(trial: Trial) -> None:
    """the T x S scores are never held, whole or in pieces"""
    seen, about = trial.once(_many_keys)
    pairs, shapes = QUERIES * KEYS, seen["_exponentiated"]
    trial.measured = f"peak of {seen['_peak']:,} entries, against {pairs:,} scores"
    _refuse_a_full_matrix(seen, about, pairs, "tiled-all-scores-built")
    _refuse_to_exponentiate([shape for shape in shapes if KEYS in shape], about, "tiled-over-queries-only")
    _refuse_a_fixed_tile(trial)
    room = 1.5 * QUERIES * TILE  # for padding up to whole tiles
    _refuse_to_exponentiate([shape for shape in shapes if math.prod(shape[:8]) > room], about, None)
    if seen["_peak"] >= pairs:
        message = f"In {about}, {seen['_peak']:,} entries were alive at once. All the scores are {pairs:,}."
        raise Failure(message, "tiled-pieces-kept")


def _wider_than_a_tile(seen: dict[str, Any]) -> list[list[int]]:
    return [shape for shape in seen["_exponentiated"] if shape and shape[-1] > TILE]


@check(never_all_scores)
def never_a_full_mask(trial: Trial) -> None:
    """nor is a T x T mask"""
    length = 59
    seen, about = _metered(trial, length, length, TILE, causal=True)
    _refuse_a_full_matrix(seen, about, length**2, "tiled-full-mask")
    # T is S here, so a long last axis is known to be the keys' only if the answer had none before.
    if not _wider_than_a_tile(trial.once(_many_keys)[0]):
        _refuse_to_exponentiate(_wider_than_a_tile(seen), about, "tiled-over-queries-only")
