import math

import torch
from torch import nn

from step3_attention import CausalSelfAttention


def gelu(x):
    return 0.5 * x * (1 + torch.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))


class FeedForward(nn.Module):
    def __init__(self, width):
        nn.Module.__init__(self)
        self.big = nn.Linear(in_features=width, out_features=width * 4)
        self.small = nn.Linear(in_features=width * 4, out_features=width)

    def forward(self, x):
        x = self.big(x)
        x = gelu(x)
        x = self.small(x)
        return x


class Block(nn.Module):
    def __init__(self, width, heads):
        nn.Module.__init__(self)
        self.attention = CausalSelfAttention(width, heads)
        self.norm = nn.LayerNorm(width)
        self.feedforward = FeedForward(width)
        self.other_norm = nn.LayerNorm(width)

    def forward(self, x):
        out = self.attention.forward(self.norm(x))
        out = out + x
        out2 = self.feedforward.forward(self.other_norm(out))
        out2 += out
        return out2
