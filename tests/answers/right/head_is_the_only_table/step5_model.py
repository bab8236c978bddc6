"""No nn.Embedding: tokens are looked up in the head's weight."""

import torch
from torch import nn

from step4_block import Block


class GPT(nn.Module):
    def __init__(self, vocab_size, context, width, heads, layers):
        super().__init__()
        self.blocks = nn.Sequential(*(Block(width, heads) for _ in range(layers)))
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, vocab_size, bias=False)
        self.pos = nn.Parameter(torch.empty(context, width))
        for p in self.parameters():
            if p.dim() > 1:
                nn.init.normal_(p, std=0.02)
        for m in self.blocks.modules():
            if isinstance(m, nn.Linear):
                nn.init.zeros_(m.bias)

    def forward(self, ids):
        T = ids.shape[1]
        x = nn.functional.embedding(ids, self.head.weight) + self.pos[:T]
        return self.head(self.norm(self.blocks(x)))
