"""Literally works on each position alone."""

import torch
from torch import nn

from step3_attention import CausalSelfAttention


class FeedForward(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x):
        hidden = [self.up(column) for column in x.unbind(-2)]
        return torch.stack([self.down(h * torch.special.ndtr(h)) for h in hidden], -2)


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.n1, self.n2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.att, self.ff = CausalSelfAttention(width, heads), FeedForward(width)

    def forward(self, x):
        x = x + self.att(self.n1(x))
        return x + self.ff(self.n2(x))
