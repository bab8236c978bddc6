"""Calls layers by keyword; the scale is a float buffer and is applied to the queries in place."""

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
        self.register_buffer("scale", torch.tensor((width // heads) ** -0.5))

    def forward(self, x):
        B, T, d = x.shape
        q, k, v = self.q(input=x), self.k(input=x), self.v(input=x)
        q *= self.scale
        q, k, v = (t.view(B, T, self.heads, -1).transpose(1, 2) for t in (q, k, v))
        y = masked_softmax(q @ k.mT, causal_mask(T)) @ v
        return self.o(input=y.transpose(1, 2).reshape(B, T, d))
