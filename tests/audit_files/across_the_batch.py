"""nn.MultiheadAttention is left at batch_first=False."""

import torch
from torch import nn

config = dict(vocab=100, ctx=20, dim=32, heads=4)


class CharModel(nn.Module):
    def __init__(self, vocab, ctx, dim, heads):
        super().__init__()
        self.tok, self.pos = nn.Embedding(vocab, dim), nn.Embedding(ctx, dim)
        self.attn, self.norm, self.out = nn.MultiheadAttention(dim, heads), nn.LayerNorm(dim), nn.Linear(dim, vocab)

    def forward(self, ids):
        batch, length = ids.shape
        x = self.tok(ids) + self.pos(torch.arange(length))
        x = x + self.attn(x, x, x)[0]
        return self.out(self.norm(x))


model = CharModel(**config)
