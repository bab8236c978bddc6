"""Rotary position embeddings: turn queries and keys, so that scores depend on distance alone.

B is the batch, h the heads, T the number of positions and hs the head size, which is even.
Leave every argument unchanged, and let gradients flow back to it.
"""

import torch

from step2_mask import causal_mask
from step3_attention import attention


def rope(x: torch.Tensor, offset: int = 0, base: float = 10000.0) -> torch.Tensor:
    """Rotate each pair of channels of x (B, h, T, hs) by an angle that grows with the position.

    Row t of the time axis stands at position p = offset + t, which is below 8192.
    Pair i, for i from 0 to hs/2 - 1, turns by the angle p * base ** (-2i / hs):
    (a, b) becomes (a cos - b sin, a sin + b cos), and stays in its two channels.
    Pair i is either channels (2i, 2i + 1) or channels (i, i + hs/2). Choose one
    pairing, and use it in both functions.

    x is float32 or bfloat16, and the result has its shape and dtype. The angles must
    be accurate for both.

    >>> x = torch.tensor([[[[1.0, 0.0], [1.0, 0.0]]]])
    >>> [round(value, 2) for value in rope(x).flatten().tolist()]
    [1.0, 0.0, 0.54, 0.84]
    """
    raise NotImplementedError


def rope_attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, base: float = 10000.0) -> torch.Tensor:
    """Causal attention with rotary positions: q, k, v (B, h, T, hs) to (B, h, T, hs).

    All three are float32, and none has been rotated yet. A score is a dot product
    divided by the square root of hs.

    >>> zeros = torch.zeros(1, 1, 2, 2)
    >>> rope_attention(zeros, zeros, zeros + 1).flatten().tolist()
    [1.0, 1.0, 1.0, 1.0]
    """
    raise NotImplementedError
