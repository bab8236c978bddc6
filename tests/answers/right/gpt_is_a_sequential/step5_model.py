"""The model is an nn.Sequential of deep-copied blocks, all drawn afresh afterwards."""

import copy

import torch
from torch import nn

from step4_block import Block


class Embed(nn.Module):
    def __init__(self, vocab_size, context, width):
        super().__init__()
        self.pos, self.tok = nn.Embedding(context, width), nn.Embedding(vocab_size, width)

    def forward(self, ids):
        return self.tok(ids) + self.pos(torch.ones_like(ids).cumsum(1) - 1)


class GPT(nn.Sequential):
    def __init__(self, vocab_size, context, width, heads, layers):
        block = Block(width, heads)
        super().__init__(
            Embed(vocab_size, context, width),
            *(copy.deepcopy(block) for _ in range(layers)),
            nn.LayerNorm(width),
            nn.Linear(width, vocab_size, bias=False, device="meta"),
        )
        self[-1].weight = self[0].tok.weight
        for m in self.modules():
            if isinstance(m, (nn.Linear, nn.Embedding)):
                nn.init.normal_(m.weight, std=0.02)
                if getattr(m, "bias", None) is not None:
                    nn.init.zeros_(m.bias)
