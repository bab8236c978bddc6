# right: kqv_order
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
        s.c = nn.Linear(d, 3 * d)
        s.register_buffer("bias", torch.ones(1024, 1024).tril().view(1, 1, 1024, 1024))

    def forward(s, x):
        B, T, d = x.shape
        h = s.h
        e = d // h
        m = torch.ones(T, T).tril().bool()
        sp = lambda t: t.reshape(B, T, h, e).transpose(1, 2)
        k, q, v = map(sp, s.c(x).split(d, 2))
        a = q @ k.transpose(-2, -1) * e**-0.5
        a = a.masked_fill(s.bias[:, :, :T, :T] == 0, -1e9)
        a = s.drop(a.softmax(-1))
        y = (a @ v).transpose(1, 2).reshape(B, T, d)
        return s.drop(s.c_proj(y))
