import settings
import torch
from torch import nn

from .parts import Attention


class Decoder(nn.Module):
    def __init__(self, vocab_size):
        super().__init__()
        self.tokens = nn.Embedding(vocab_size, settings.WIDTH)
        self.positions = nn.Embedding(settings.CONTEXT, settings.WIDTH)
        self.layers = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(settings.WIDTH), Attention()) for _ in range(settings.DEPTH)
        )
        self.head = nn.Sequential(nn.LayerNorm(settings.WIDTH), nn.Linear(settings.WIDTH, vocab_size))

    def forward(self, ids):
        x = self.tokens(ids) + self.positions(torch.arange(ids.size(1)))
        for layer in self.layers:
            x = x + layer(x)
        return self.head(x)
