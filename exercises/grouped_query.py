"""Grouped-query attention: several query heads share one head of keys and values.

B is the batch, T the number of positions, d the width and hs the head size. There are
h query heads and g key-value heads; g divides h, and may be 1 or h.
Leave every argument unchanged, and let gradients flow back to it.
Not allowed, because they are the exercise: scaled_dot_product_attention,
nn.MultiheadAttention and the nn.Transformer* layers.
"""

import torch
from torch import Tensor

from step2_mask import causal_mask
from step3_attention import attention


def grouped_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """Causal attention of q (B, h, T, hs) over k and v (B, g, T, hs). Return (B, h, T, hs).

    Neighbouring query heads form a group: the first h/g use key-value head 0, the
    next h/g use head 1, and so on. A score is a dot product divided by the square
    root of hs.

    >>> v = torch.tensor([5.0, 7.0]).view(1, 2, 1, 1)
    >>> grouped_attention(torch.zeros(1, 4, 1, 1), torch.zeros(1, 2, 1, 1), v).flatten().tolist()
    [5.0, 5.0, 7.0, 7.0]
    """
    raise NotImplementedError


def grouped_layer(x: Tensor, wq: Tensor, wk: Tensor, wv: Tensor, wo: Tensor, heads: int, kv_heads: int) -> Tensor:
    """The whole causal self-attention layer, from x (B, T, d) to (B, T, d).

    wq, wo: (d, d), the query and output projections; hs is d / heads
    wk, wv: (d, kv_heads * hs), the key and value projections

    A projection is `x @ w`, with no bias. Head i has channels i * hs up to (i + 1) * hs.

    >>> wide, narrow = torch.eye(8), torch.eye(8, 4)
    >>> grouped_layer(torch.zeros(1, 3, 8), wide, narrow, narrow, wide, 4, 2).shape
    torch.Size([1, 3, 8])
    """
    raise NotImplementedError
