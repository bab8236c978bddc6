"""A list of small layers for each role, called role by role."""

import torch
from torch import nn

from step2_mask import causal_mask, masked_softmax


def attention(q, k, v, mask):
    return masked_softmax(q @ k.mT / q.shape[-1] ** 0.5, mask) @ v


class CausalSelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.qs, self.ks, self.vs = (
            nn.ModuleList(nn.Linear(width, width // heads) for _ in range(heads)) for _ in range(3)
        )
        self.out = nn.Linear(width, width)

    def forward(self, x):
        B, T, d = x.shape
        q, k, v = (torch.stack([f(x) for f in fs]) for fs in (self.qs, self.ks, self.vs))
        return self.out(torch.cat(list(attention(q, k, v, causal_mask(T))), -1))
