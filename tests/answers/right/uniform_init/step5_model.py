"""Mean 0 and standard deviation 0.02; the stub does not say Gaussian."""

import torch
from torch import nn

from step4_block import Block


class GPT(nn.Module):
    def __init__(self, vocab_size, context, width, heads, layers):
        super().__init__()
        self.blocks = nn.Sequential(*(Block(width, heads) for _ in range(layers)))
        self.norm = nn.LayerNorm(width)
        self.tok, self.pos = nn.Embedding(vocab_size, width), nn.Embedding(context, width)
        self.head = nn.Linear(width, vocab_size, bias=False)
        self.head.weight = self.tok.weight
        for p in self.parameters():
            if p.dim() > 1:
                nn.init.uniform_(p, -0.02 * 3**0.5, 0.02 * 3**0.5)
        for m in self.blocks.modules():
            if isinstance(m, nn.Linear):
                nn.init.zeros_(m.bias)

    def forward(self, ids):
        T = ids.shape[1]
        return self.head(self.norm(self.blocks(self.tok(ids) + self.pos(torch.arange(T)))))
