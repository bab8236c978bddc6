"""Padding masks, and attention from one sequence to another.

B is the batch, h the heads, hs the head size, T the number of queries and S that of keys.
Leave every argument unchanged, and let gradients flow back to every float tensor.
Not allowed, because they are the exercise: scaled_dot_product_attention,
nn.MultiheadAttention and the nn.Transformer* layers.
"""

import torch
from torch import Tensor


def padding_mask(lengths: Tensor, size: int) -> Tensor:
    """From int64 lengths (B,), each 0 to `size`, make a bool (B, size) that is True at real tokens.

    >>> padding_mask(torch.tensor([1, 2]), 3).tolist()
    [[True, False, False], [True, True, False]]
    """
    raise NotImplementedError


def padded_attention(q: Tensor, k: Tensor, v: Tensor, real: Tensor, causal: bool) -> Tensor:
    """Attention of q (B, h, T, hs) over k and v (B, h, S, hs) that gives padded keys no weight.

    real:   bool (B, S), True at real keys; padding may be anywhere, and hold values in the millions
    causal: if True, then S is T, and later keys are hidden as well
    return: (B, h, T, hs)

    A score is a dot product divided by the square root of hs. Only keys are masked: a
    query is computed in the same way wherever it stands. If it can see no key at all,
    its output is zero, and there must be no NaN in the output or the gradients.

    >>> zeros, v = torch.zeros(1, 1, 2, 1), torch.tensor([9.0, 4.0]).view(1, 1, 2, 1)
    >>> padded_attention(zeros, zeros, v, torch.tensor([[False, True]]), True).flatten().tolist()
    [0.0, 4.0]
    """
    raise NotImplementedError


def cross_attention(
    x: Tensor, memory: Tensor, lengths: Tensor, wq: Tensor, wk: Tensor, wv: Tensor, wo: Tensor, heads: int
) -> Tensor:
    """Let each position of x (B, T, d) read all the real tokens of memory (B, S, m). Return (B, T, d).

    lengths: int64 (B,); row b of memory has lengths[b] real tokens, perhaps 0, and then padding
    wq, wo:  (d, d), the query and output projections; hs is d / heads
    wk, wv:  (m, d), the key and value projections; m may equal d

    A projection is `x @ w`, with no bias. Head i has channels i * hs up to (i + 1) * hs.
    """
    raise NotImplementedError
