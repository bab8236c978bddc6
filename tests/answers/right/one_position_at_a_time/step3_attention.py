"""A growing key/value cache: causal with no mask, each layer called T times."""

import torch
from torch import nn

from step2_mask import masked_softmax


def attention(q, k, v, mask):
    return masked_softmax(q @ k.mT / q.shape[-1] ** 0.5, mask) @ v


class CausalSelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.q, self.k, self.v, self.o = (nn.Linear(width, width) for _ in range(4))

    def forward(self, x):
        B, T, d = x.shape
        keys, values, out = [], [], []
        for t in range(T):
            q, k, v = (f(x[:, t]).view(B, self.heads, 1, -1) for f in (self.q, self.k, self.v))
            keys.append(k)
            values.append(v)
            w = (q @ torch.cat(keys, 2).mT / q.shape[-1] ** 0.5).softmax(-1)
            out.append(self.o((w @ torch.cat(values, 2)).reshape(B, d)))
        return torch.stack(out, 1)
