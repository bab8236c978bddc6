"""Step 5: the whole model.

B is the batch, T the number of positions and V the vocabulary size.
Norms are nn.LayerNorm layers, as in step 4, and a table is an nn.Embedding or an
nn.Parameter. Dropout is optional, and off in eval mode.
Not allowed, because they are the exercise: scaled_dot_product_attention,
nn.MultiheadAttention and the nn.Transformer* layers.
"""

import torch
from torch import nn

from step4_block import Block


class GPT(nn.Module):
    """Map int64 ids (B, T) to next-token logits (B, T, V), for any T up to `context`.

    The parts, in order: a token embedding plus a learned position embedding, `layers`
    blocks, a final LayerNorm, and a head with no bias. The head is tied to the token
    table: the two are one parameter, which learns from both uses.

    The constructor draws every matrix and both tables at random with mean 0 and
    standard deviation 0.02, sets linear biases to zero and leaves the norms as they
    come. GPT-2's 0.02 / sqrt(2 * layers) for the projections that feed a residual is
    also right.

    GPT(94, 64, 96, 4, 4) has exactly 462,720 parameters and a first loss near ln 94.

    >>> GPT(11, 4, 8, 2, 1)(torch.tensor([[1, 2, 3]])).shape
    torch.Size([1, 3, 11])
    """

    def __init__(self, vocab_size: int, context: int, width: int, heads: int, layers: int) -> None:
        raise NotImplementedError

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError
