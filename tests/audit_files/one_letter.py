"""One-letter arguments, a mask kept as a frozen parameter, and a position table that starts at zero."""

import torch
from torch import nn


class A(nn.Module):
    def __init__(s, d, h, t):
        super().__init__()
        s.h, s.qkv, s.o = h, nn.Linear(d, 3 * d), nn.Linear(d, d)
        s.m = nn.Parameter(torch.full((t, t), -torch.inf).triu(1), requires_grad=False)

    def forward(s, x):
        b, t, d = x.shape
        q, k, v = s.qkv(x).view(b, t, 3, s.h, -1).permute(2, 0, 3, 1, 4)
        w = (q * (d // s.h) ** -0.5 @ k.mT + s.m[:t, :t]).softmax(-1)
        return s.o((w @ v).transpose(1, 2).reshape(b, t, d))


class M(nn.Module):
    def __init__(s, v, t, d, h, n):
        super().__init__()
        s.e = nn.Embedding(v, d)
        s.p = nn.Parameter(torch.zeros(1, t, d))
        s.a = nn.ModuleList(nn.Sequential(nn.LayerNorm(d), A(d, h, t)) for _ in range(n))
        s.f = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(d), nn.Linear(d, 4 * d), nn.GELU(), nn.Linear(4 * d, d)) for _ in range(n)
        )
        s.u = nn.Sequential(nn.LayerNorm(d), nn.Linear(d, v))

    def forward(s, i):
        x = s.e(i) + s.p[:, : i.size(1)]
        for a, f in zip(s.a, s.f):
            x = x + a(x)
            x = x + f(x)
        return s.u(x)
