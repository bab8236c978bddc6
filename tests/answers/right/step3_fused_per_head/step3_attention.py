# right: fused_per_head
import math

import torch
from torch import nn


def attention(q, k, v, mask):
    s = q @ k.transpose(-2, -1) / math.sqrt(q.size(-1))
    return s.masked_fill(~mask, -math.inf).softmax(-1) @ v


class CausalSelfAttention(nn.Module):
    def __init__(s, d, h):
        super().__init__()
        s.h = h
        s.c_proj = nn.Linear(d, d)
        s.drop = nn.Dropout(0.1)
        s.c = nn.ModuleList(nn.Linear(d, 3 * d // h) for _ in range(h))

    def forward(s, x):
        B, T, d = x.shape
        h = s.h
        e = d // h
        m = torch.ones(T, T).tril().bool()
        sp = lambda t: t.reshape(B, T, h, e).transpose(1, 2)
        y = torch.cat([attention(*c(x).chunk(3, -1), m) for c in s.c], -1)
        return s.drop(s.c_proj(y))
