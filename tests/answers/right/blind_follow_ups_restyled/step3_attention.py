import math

import torch
from torch import nn

from step2_mask import causal_mask, masked_softmax


def attention(q, k, v, mask):
    scores = torch.einsum("...id,...jd->...ij", q, k) / math.sqrt(q.shape[-1])
    return torch.einsum("...ij,...jd->...id", masked_softmax(scores, mask), v)


class Head(nn.Module):
    def __init__(self, width, size):
        super().__init__()
        self.key = nn.Linear(width, size)
        self.query = nn.Linear(width, size)
        self.value = nn.Linear(width, size)

    def forward(self, x):
        return attention(self.query(x), self.key(x), self.value(x), causal_mask(x.shape[1]))


class CausalSelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.proj = nn.Linear(width, width)
        self.heads = nn.ModuleList(Head(width, width // heads) for _ in range(heads))
        self.drop = nn.Dropout(0.1)

    def forward(self, x):
        return self.drop(self.proj(torch.cat([head(x) for head in self.heads], dim=-1)))
