"""Step 4: the transformer block.

B is the batch, T the number of positions and d the width.
Projections are nn.Linear layers with biases and norms are nn.LayerNorm layers with
a gain, a bias and an eps of at most 1e-4. Dropout is optional, and off in eval mode.
Not allowed, because they are the exercise: scaled_dot_product_attention,
nn.MultiheadAttention and the nn.Transformer* layers.
"""

import torch
from torch import nn

from step3_attention import CausalSelfAttention


class FeedForward(nn.Module):
    """Work on each position alone: from d to 4d, through GELU (exact or tanh), back to d.

    >>> FeedForward(8)(torch.zeros(1, 3, 8)).shape
    torch.Size([1, 3, 8])
    """

    def __init__(self, width: int) -> None:
        raise NotImplementedError

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError


class Block(nn.Module):
    """A pre-norm block: (B, T, d) to (B, T, d), leaving its input unchanged.

    Causal self-attention comes first, then the feed-forward layer. Each of the two
    has its own LayerNorm and its own residual connection.

    >>> Block(8, 2)(torch.zeros(1, 3, 8)).shape
    torch.Size([1, 3, 8])
    """

    def __init__(self, width: int, heads: int) -> None:
        raise NotImplementedError

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError
