# right: list_per_role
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
        s.q, s.k, s.v = [nn.ModuleList(nn.Linear(d, d // h) for _ in range(h)) for _ in range(3)]

    def forward(s, x):
        B, T, d = x.shape
        h = s.h
        e = d // h
        m = torch.ones(T, T).tril().bool()
        sp = lambda t: t.reshape(B, T, h, e).transpose(1, 2)
        y = torch.cat([attention(a(x), b(x), c(x), m) for a, b, c in zip(s.q, s.k, s.v)], -1)
        return s.drop(s.c_proj(y))
