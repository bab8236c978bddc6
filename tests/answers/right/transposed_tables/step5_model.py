"""Tables are stored as (width, entries), one column for each token or position."""

import torch
from torch import nn

from step4_block import Block


class GPT(nn.Module):
    def __init__(self, vocab_size, context, width, heads, layers):
        super().__init__()
        self.blocks = nn.Sequential(*(Block(width, heads) for _ in range(layers)))
        self.norm = nn.LayerNorm(width)
        self.tok = nn.Parameter(torch.empty(width, vocab_size))
        self.pos = nn.Parameter(torch.empty(width, context))
        for p in self.parameters():
            if p.dim() > 1:
                nn.init.normal_(p, std=0.02)
        for m in self.blocks.modules():
            if isinstance(m, nn.Linear):
                nn.init.zeros_(m.bias)

    def forward(self, ids):
        T = ids.shape[1]
        return self.norm(self.blocks(self.tok.T[ids] + self.pos.T[:T])) @ self.tok
