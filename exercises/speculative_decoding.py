"""Speculative decoding: a small draft model guesses ahead, and the target checks all its guesses at once.

A model maps int64 ids (B, T) to logits (B, T, V), for any B and T, and arrives in eval
mode. Its probabilities are the plain softmax of its logits, and some may be exactly
zero. The two models may agree exactly. Any source of randomness will do.
"""

import torch
from torch import nn


def speculate(target: nn.Module, draft: nn.Module, ids: torch.Tensor, lookahead: int) -> list[list[int]]:
    """Run one round on `ids` (B, n), and return each row's new tokens: from 1 to lookahead + 1 of them.

    The draft samples `lookahead` guesses (one or more), one after another. The target is
    called once, for the whole batch. A guess to which the target gives probability p, and
    the draft gave q, is accepted with chance min(1, p / q). A row ends at its first
    rejected guess, with a replacement; if all are accepted, it ends with one token more.
    Draw that last token so that every new token is distributed exactly as if the target
    alone had sampled it. Every draw is fresh, for each row, guess and call, and B may be
    a few thousand.

    >>> count = nn.Embedding.from_pretrained(200 * torch.eye(6).roll(1, dims=1))  # last id plus one
    >>> speculate(count, count, torch.tensor([[0], [2]]), lookahead=2)
    [[1, 2, 3], [3, 4, 5]]
    """
    raise NotImplementedError


def speculative_generate(
    target: nn.Module, draft: nn.Module, ids: torch.Tensor, new_tokens: int, lookahead: int
) -> torch.Tensor:
    """Continue one prompt `ids` (1, n) by such rounds, and return int64 (1, n + new_tokens).

    Keep all that a round gives, except what would overshoot. `new_tokens` may be 0.
    """
    raise NotImplementedError
