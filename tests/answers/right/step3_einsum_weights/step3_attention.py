# right: einsum_weights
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
        s.q = nn.Linear(d, d)
        s.k = nn.Linear(d, d)
        s.v = nn.Linear(d, d)

    def forward(s, x):
        B, T, d = x.shape
        h = s.h
        e = d // h
        m = torch.ones(T, T).tril().bool()
        sp = lambda t: t.reshape(B, T, h, e).transpose(1, 2)
        q, k, v = [
            torch.einsum("btd,hed->bhte", x, l.weight.view(h, e, d)) + l.bias.view(h, 1, e) for l in (s.q, s.k, s.v)
        ]
        y = attention(q, k, v, m).transpose(1, 2).reshape(B, T, d)
        return s.drop(torch.einsum("btd,od->bto", y, s.c_proj.weight) + s.c_proj.bias)
