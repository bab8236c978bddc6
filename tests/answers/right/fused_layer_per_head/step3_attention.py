"""Each head has one fused key/query/value layer."""

import torch
from torch import nn

from step2_mask import causal_mask, masked_softmax


def attention(q, k, v, mask):
    return masked_softmax(q @ k.mT / q.shape[-1] ** 0.5, mask) @ v


class CausalSelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.kqv = nn.ModuleList(nn.Linear(width, 3 * (width // heads)) for _ in range(heads))
        self.out = nn.Linear(width, width)

    def forward(self, x):
        B, T, d = x.shape
        results = []
        for layer in self.kqv:
            k, q, v = layer(x).chunk(3, -1)
            results.append(attention(q, k, v, causal_mask(T)))
        return self.out(torch.cat(results, -1))
