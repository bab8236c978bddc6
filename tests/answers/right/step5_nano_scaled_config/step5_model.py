# right: nano_scaled_config
import math
from dataclasses import dataclass

import torch
from torch import nn


@dataclass
class Cfg:
    p: float = 0.1


class CausalSelfAttention(nn.Module):
    def __init__(s, d, h):
        super().__init__()
        s.h = h
        s.c_proj = nn.Linear(d, d)
        s.drop = nn.Dropout(Cfg().p)
        s.c = nn.Linear(d, 3 * d)
        s.register_buffer("bias", torch.ones(1024, 1024).tril().view(1, 1, 1024, 1024))

    def forward(s, x):
        B, T, d = x.shape
        h = s.h
        e = d // h
        m = torch.ones(T, T).tril().bool()
        sp = lambda t: t.reshape(B, T, h, e).transpose(1, 2)
        q, k, v = map(sp, s.c(x).split(d, 2))
        a = q @ k.transpose(-2, -1) * e**-0.5
        a = a.masked_fill(s.bias[:, :, :T, :T] == 0, -1e9)
        a = s.drop(a.softmax(-1))
        y = (a @ v).transpose(1, 2).reshape(B, T, d)
        return s.drop(s.c_proj(y))


class FeedForward(nn.Module):
    def __init__(s, d):
        super().__init__()
        s.net = nn.Sequential(
            nn.Linear(d, 4 * d), nn.GELU(approximate="tanh"), nn.Linear(4 * d, d), nn.Dropout(Cfg().p)
        )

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


class GPT(nn.Module):
    def __init__(s, vocab_size, context, width, heads, layers):
        super().__init__()
        V, d = vocab_size, width
        s.T = context
        s.tok = nn.Embedding(V, d)
        s.pos = nn.Embedding(context, d)
        s.drop = nn.Dropout(Cfg().p)
        s.bs = nn.Sequential(*[Block(d, heads) for _ in range(layers)])
        s.ln = nn.LayerNorm(d)
        s.head = nn.Linear(d, V, bias=False)
        s.head.weight = s.tok.weight
        s.apply(s.ini)
        for n, p in s.named_parameters():
            if n.endswith(("c_proj.weight", "net.2.weight")):
                nn.init.normal_(p, std=0.02 / math.sqrt(2 * layers))

    def ini(s, m):
        if isinstance(m, (nn.Linear, nn.Embedding)):
            nn.init.normal_(m.weight, std=0.02)
        if isinstance(m, nn.Linear) and m.bias is not None:
            nn.init.zeros_(m.bias)

    def forward(s, ids):
        B, T = ids.shape
        x = s.drop(s.tok(ids) + s.pos(torch.arange(T)))
        return s.head(s.ln(s.bs(x)))
