"""Step 3: scaled dot-product attention, then the multi-head layer around it.

B is the batch, T the number of positions and d the width.
Not allowed, because they are the exercise: scaled_dot_product_attention,
nn.MultiheadAttention and the nn.Transformer* layers.
"""

import torch
from torch import nn

from step2_mask import causal_mask, masked_softmax


def attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Give each query an average of the values, weighted by how well it matches their keys.

    q, k, v: float (..., T, head size), with any leading axes; leave them unchanged
    mask:    bool (T, T), not always causal; [i, j] is True if query i may look at key j
    return:  float (..., T, head size), with gradients flowing back to q, k and v

    A score is a dot product divided by the square root of the head size.

    >>> zeros = torch.zeros(2, 1)
    >>> attention(zeros, zeros, torch.tensor([[2.0], [4.0]]), causal_mask(2)).tolist()
    [[2.0], [3.0]]
    """
    raise NotImplementedError


class CausalSelfAttention(nn.Module):
    """Multi-head causal self-attention: (B, T, d) to (B, T, d), for any B and any T.

    The width is shared equally among the heads. There are query, key, value and
    output projections, all with biases, and no other parameters. Make them nn.Linear
    layers; how you name, fuse or order them is up to you. Dropout is optional, and
    off in eval mode. Leave the input unchanged.

    >>> CausalSelfAttention(8, 2)(torch.zeros(1, 3, 8)).shape
    torch.Size([1, 3, 8])
    """

    def __init__(self, width: int, heads: int) -> None:
        raise NotImplementedError

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError
