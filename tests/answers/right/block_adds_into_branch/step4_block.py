"""Residuals are added in place, into the branch's output."""

from torch import nn

from step3_attention import CausalSelfAttention


class FeedForward(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x):
        return self.down(nn.functional.gelu(self.up(x)))


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.n1, self.n2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.att, self.ff = CausalSelfAttention(width, heads), FeedForward(width)

    def forward(self, x):
        x = self.att(self.n1(x)).add_(x)
        return self.ff(self.n2(x)).add_(x)
