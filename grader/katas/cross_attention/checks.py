from typing import Any

import torch

from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.katas.attention_checks import projection, qkv
from gptkata.grader.katas.function_checks import is_differentiable_and_pure, leaves_arguments_unchanged
from gptkata.grader.katas.masks import from_digits


def _attend(trial: Trial, heads: int, queries: int, causal: bool, *rows: str, junk: float = 1.0) -> None:
    """Each of `rows` has a 1 for a real key and a 0 for padding, which is `junk` times as large."""
    real = from_digits(*rows)
    q, k, v = qkv(trial, len(rows), heads, queries, 6, keys=real.size(1))
    k, v = (torch.where(real[:, None, :, None], t, junk * t) for t in (k, v))
    about = f"padded_attention(q {tuple(q.shape)}, k, v {tuple(k.shape)}, real = {' '.join(rows)}, causal={causal})"
    about += f" with padding of about {junk:g}" if junk != 1 else ""
    trial.compare("padded_attention", q, k, v, real, causal, about=about)


@check()
def mask(trial: Trial) -> None:
    """padding_mask is True at each row's real tokens"""
    for lengths, size in (([2, 4, 1], 4), ([3, 0], 5), ([1], 1), (trial.randint(70, 6).tolist(), 73)):
        trial.compare("padding_mask", torch.tensor(lengths), size, about=f"padding_mask({lengths}, {size})")
    if not trial.failure:
        leaves_arguments_unchanged(trial, "padding_mask", torch.tensor([2, 0, 5]), 7)


@check()
def padding(trial: Trial) -> None:
    """padded keys get no weight, wherever they are"""
    _attend(trial, 2, 3, False, "1110")
    _attend(trial, 3, 4, False, "11111", "01010")
    _attend(trial, 4, 7, False, "11000", "00111", "00100")
    # Here a mask on the wrong axis still broadcasts, so it shows as wrong values and not as a crash.
    _attend(trial, 3, 3, False, "110", "011", "100")
    _attend(trial, 3, 1, False, "1", "1")


@check(padding)
def junk_in_padding(trial: Trial) -> None:
    """what the padding holds makes no difference"""
    for junk in (700, 1e6):  # the first is enough to swamp a softmax, and the second to outweigh a fixed penalty
        _attend(trial, 3, 4, False, "11000", "01010", junk=junk)


@check(junk_in_padding)
def with_causal(trial: Trial) -> None:
    """a causal mask and a padding mask work together"""
    _attend(trial, 2, 4, True, "1101")
    _attend(trial, 3, 5, True, "11111", "10100")
    _attend(trial, 1, 70, True, "1111101" * 10)


@check(with_causal)
def nothing_to_see(trial: Trial) -> None:
    """a query that sees no key gives zero, not NaN"""
    _attend(trial, 3, 5, True, "11111", "00111")
    _attend(trial, 3, 5, False, "1100", "0000")


@check(nothing_to_see)
def gradients(trial: Trial) -> None:
    """its gradients are right, with no NaN, and no argument is changed"""
    is_differentiable_and_pure(trial, "padded_attention", *qkv(trial, 2, 3, 5, 6), from_digits("11010", "00111"), True)
    is_differentiable_and_pure(trial, "padded_attention", *qkv(trial, 2, 3, 5, 6), from_digits("11010", "00000"), False)


def _layer(trial: Trial, lengths: list[int], queries: int, keys: int, heads: int, size: int, other: int) -> list[Any]:
    width = heads * size
    weights = [projection(trial, inputs, width) for inputs in (width, other, other, width)]
    x, memory = trial.randn(len(lengths), queries, width), trial.randn(len(lengths), keys, other)
    return [x, memory, torch.tensor(lengths), *weights, heads]


@check(mask, gradients)
def cross(trial: Trial) -> None:
    """cross-attention reads all of the memory's real tokens"""
    # With equal lengths and widths, using the wrong sequence or a causal mask shows as wrong values.
    trial.compare("cross_attention", *_layer(trial, [5, 3], 5, 5, 3, 4, 12))
    trial.compare("cross_attention", *_layer(trial, [2, 7, 0], 5, 7, 4, 6, 9))
    trial.compare("cross_attention", *_layer(trial, [2], 6, 3, 1, 4, 5))
    trial.compare("cross_attention", *_layer(trial, [4, 1], 1, 6, 3, 5, 7))


@check(cross)
def cross_gradients(trial: Trial) -> None:
    """gradients reach both sequences and all four projections"""
    is_differentiable_and_pure(trial, "cross_attention", *_layer(trial, [2, 7, 0], 5, 7, 4, 6, 9))
