# right: flattened_ff
from torch import nn

from step3_attention import CausalSelfAttention


class FeedForward(nn.Module):
    def __init__(s, d):
        super().__init__()
        s.net = nn.Sequential(nn.Linear(d, 4 * d), nn.GELU(approximate="tanh"), nn.Linear(4 * d, d), nn.Dropout(0.1))

    def forward(s, x):
        return s.net(x.reshape(-1, x.size(-1))).view(x.shape)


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
