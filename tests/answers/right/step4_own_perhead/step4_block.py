# right: own_perhead
import math

import torch
from torch import nn


def attention(q, k, v, mask):
    s = q @ k.transpose(-2, -1) / math.sqrt(q.size(-1))
    return s.masked_fill(~mask, -math.inf).softmax(-1) @ v


class Head(nn.Module):
    def __init__(s, d, e):
        super().__init__()
        s.k = nn.Linear(d, e)
        s.q = nn.Linear(d, e)
        s.v = nn.Linear(d, e)

    def forward(s, x, m):
        w = s.q(x) @ s.k(x).mT * s.k.out_features**-0.5
        return w.masked_fill(~m, -1e9).softmax(-1) @ s.v(x)


class CausalSelfAttention(nn.Module):
    def __init__(s, d, h):
        super().__init__()
        s.h = h
        s.c_proj = nn.Linear(d, d)
        s.drop = nn.Dropout(0.1)
        s.hs = nn.ModuleList([Head(d, d // h) for _ in range(h)])

    def forward(s, x):
        B, T, d = x.shape
        h = s.h
        e = d // h
        m = torch.ones(T, T).tril().bool()
        sp = lambda t: t.reshape(B, T, h, e).transpose(1, 2)
        y = torch.cat([f(x, m) for f in s.hs], -1)
        return s.drop(s.c_proj(y))


class FeedForward(nn.Module):
    def __init__(s, d):
        super().__init__()
        s.net = nn.Sequential(nn.Linear(d, 4 * d), nn.GELU(approximate="tanh"), nn.Linear(4 * d, d), nn.Dropout(0.1))

    def forward(s, x):
        return s.net(x)


class Block(nn.Module):
    def __init__(s, d, h):
        super().__init__()
        s.a = CausalSelfAttention(d, h)
        s.f = FeedForward(d)
        s.n1 = nn.LayerNorm(d)
        s.n2 = nn.LayerNorm(d)

    def forward(s, x):
        x = x + s.a(s.n1(x))
        x = x + s.f(s.n2(x))
        return x
