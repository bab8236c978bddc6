"""Exact attention without the matrix of all scores: the online softmax behind FlashAttention.

B is the batch, h the heads, hs the head size, T the number of queries and S that of keys.
Scores range from -1000 to 1000. No gradients are needed. Compute with torch, not NumPy.
Not allowed, because they are the exercise: scaled_dot_product_attention,
nn.MultiheadAttention and the nn.Transformer* layers.
"""

import torch
from torch import Tensor


def add_tile(top: Tensor, total: Tensor, mixed: Tensor, scores: Tensor, v: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Take n more keys into each query's running softmax. Return the new (top, total, mixed).

    top:    (B, h, T, 1), the largest score so far; -inf before the first tile
    total:  (B, h, T, 1), the sum of exp(score - top) so far; 0 before the first tile
    mixed:  (B, h, T, hs), the sum of exp(score - top) * value so far; 0 before the first tile
    scores: (B, h, T, n), already scaled, and -inf where hidden. Each query sees a key of
            the first tile, but a later tile may be hidden from it entirely.
    v:      (B, h, n, hs), the values of those keys

    You may update the arguments in place.

    >>> one = torch.ones(1, 1, 1, 1)
    >>> [t.item() for t in add_tile(5 * one, 1 * one, 2 * one, 5 * one, 4 * one)]
    [5.0, 2.0, 6.0]
    """
    raise NotImplementedError


def tiled_attention(q: Tensor, k: Tensor, v: Tensor, tile: int, causal: bool) -> Tensor:
    """Attention of q (B, h, T, hs) over k and v (B, h, S, hs), at most `tile` keys at a time.

    Return (B, h, T, hs), and leave the arguments unchanged. A score is a dot product divided
    by the square root of hs. If `causal`, then S is T and later keys are hidden. `tile` need
    not divide S, and may exceed it. Take the queries all at once or in tiles, as you like.

    Not allowed: a softmax over more than a tile of keys, any tensor of T x S entries (a mask
    counts), or keeping the scores or weights of all the tiles. Keeping their outputs is fine.
    """
    raise NotImplementedError
