"""ALiBi: no position embedding, only a penalty on each score that grows with the distance.

B is the batch, h the heads and hs the head size.
"""

import torch


def alibi_slopes(heads: int) -> torch.Tensor:
    """Return one slope for each head, as a float tensor (heads,).

    If `heads` is a power of two, head i, counting from 1, gets 2 ** (-8 * i / heads).
    Otherwise let n be the largest power of two below `heads`. The slopes for n heads
    come first, then the 1st, 3rd, 5th, ... of the slopes for 2n, until there are enough.

    >>> alibi_slopes(2).log2().round().tolist()
    [-4.0, -8.0]
    >>> alibi_slopes(3).log2().round().tolist()
    [-4.0, -8.0, -2.0]
    """
    raise NotImplementedError


def alibi_attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, slopes: torch.Tensor) -> torch.Tensor:
    """Causal attention in which each head favours near keys, by its own slope.

    q:      float (B, h, T, hs), for the last T of the S positions, as with a KV cache
    k, v:   float (B, h, S, hs), with S >= T
    slopes: float (h,), any positive numbers
    return: float (B, h, T, hs), with gradients flowing back to q, k and v

    A score is a dot product divided by the square root of hs, and then lowered by the
    head's slope times the number of places that the key lies before the query.
    Leave every argument unchanged.

    >>> zeros, v = torch.zeros(1, 1, 2, 1), torch.tensor([0.0, 1.0]).view(1, 1, 2, 1)
    >>> [round(value, 2) for value in alibi_attention(zeros, zeros, v, torch.ones(1)).flatten().tolist()]
    [0.0, 0.73]
    """
    raise NotImplementedError
