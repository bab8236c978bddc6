import torch
from torch import nn

from step3_attention import CausalSelfAttention


def Phi(z):
    return (1 + torch.erf(z / 2**0.5)) / 2


class FeedForward(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.W_out = nn.Linear(4 * width, width)
        self.W_in = nn.Linear(width, 4 * width)

    def forward(self, x):
        z = self.W_in(x)
        return self.W_out(torch.einsum("...f,...f->...f", z, Phi(z)))


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.N_g, self.g = nn.LayerNorm(width), FeedForward(width)
        self.N_f, self.f = nn.LayerNorm(width), CausalSelfAttention(width, heads)

    def forward(self, x):
        a = self.f(self.N_f(x))
        return x + (a + self.g(self.N_g(x + a)))
