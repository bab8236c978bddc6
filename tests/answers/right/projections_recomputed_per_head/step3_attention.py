"""Wasteful but right: calls the full layers again for each head, and keeps its last output."""

import torch
from torch import nn

from step2_mask import causal_mask, masked_softmax


def attention(q, k, v, mask):
    return masked_softmax(q @ k.mT / q.shape[-1] ** 0.5, mask) @ v


class CausalSelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.q, self.k, self.v, self.o = (nn.Linear(width, width) for _ in range(4))

    def forward(self, x):
        B, T, d = x.shape
        n = d // self.heads
        parts = [
            attention(*(f(x)[..., i : i + n] for f in (self.q, self.k, self.v)), causal_mask(T)) for i in range(0, d, n)
        ]
        self.last_heads = [p.detach() for p in parts]
        return self.o(torch.cat(parts, -1))
