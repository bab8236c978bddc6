"""Sliding-window attention: each position sees only the latest few, so the cache stops growing.

B is the batch, h the heads, T the number of positions and hs the head size. `window` counts
the position itself: it is at least 1, and may be larger than T. A score is a dot product
divided by the square root of hs. Leave every argument unchanged.
"""

import torch
from torch import Tensor

from step3_attention import attention


def window_mask(size: int, window: int) -> Tensor:
    """Return a bool tensor (size, size). Entry [i, j] is True if position i may look at j.

    A position may look at itself and at the `window - 1` positions before it.

    >>> window_mask(3, 2).tolist()
    [[True, False, False], [True, True, False], [False, True, True]]
    """
    raise NotImplementedError


def window_attention(q: Tensor, k: Tensor, v: Tensor, window: int) -> Tensor:
    """Attention within that window: q, k, v (B, h, T, hs) to (B, h, T, hs), with gradients."""
    raise NotImplementedError


def window_step(
    q: Tensor, k: Tensor, v: Tensor, keys: Tensor, values: Tensor, window: int
) -> tuple[Tensor, Tensor, Tensor]:
    """Decode one new position with a rolling cache. Return (output, new keys, new values).

    q, k, v:      (B, h, 1, hs), for the new position
    keys, values: (B, h, S, hs), the cache, oldest first; S is 0 at the start of a text,
                  and may exceed `window` after a long prompt
    return:       what window_attention gives for this position (B, h, 1, hs), and a cache
                  of exactly the positions that it looked at, oldest first

    Step 3's `attention` was checked only with as many keys as queries; yours may need that.

    >>> zero, cache = torch.zeros(1, 1, 1, 1), torch.tensor([1.0, 2.0]).view(1, 1, 2, 1)
    >>> output, keys, values = window_step(zero, zero, zero + 4, cache, cache, 2)
    >>> output.item(), values.flatten().tolist()
    (3.0, [2.0, 4.0])
    """
    raise NotImplementedError
