import numpy as np
import torch
from torch import nn

from step3_attention import CausalSelfAttention


class FeedForward(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.W = nn.ModuleList([nn.Linear(width, 4 * width), nn.Linear(4 * width, width)])

    def forward(self, x):
        z = self.W[0](x.reshape(-1, x.shape[-1]))
        z = z * torch.sigmoid(2 * np.sqrt(2 / np.pi) * (z + 0.044715 * z**3))  # the tanh form
        return self.W[1](z).reshape(x.shape)


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.norms = nn.ModuleList([nn.LayerNorm((width,)) for _ in range(2)])
        self.funcs = nn.ModuleList([CausalSelfAttention(width, heads), FeedForward(width)])

    def forward(self, x):
        for norm, f in zip(self.norms, self.funcs):
            x = torch.add(f(norm(x)), x)
        return x
