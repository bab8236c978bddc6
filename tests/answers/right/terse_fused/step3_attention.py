from torch import nn

from step2_mask import *

attention = lambda q, k, v, mask: masked_softmax(q @ k.mT / q.size(-1) ** 0.5, mask) @ v


class CausalSelfAttention(nn.Module):
    def __init__(s, width, heads):
        super().__init__()
        s.h, s.i, s.o = heads, nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(s, x):
        return s.o(
            attention(*s.i(x).unflatten(-1, (3, s.h, -1)).permute(2, 0, 3, 1, 4), causal_mask(x.size(1)))
            .transpose(1, 2)
            .flatten(2)
        )
