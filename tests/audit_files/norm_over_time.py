"""A norm of its own that is no nn.Module, adapted from a batch norm."""

import torch
from torch import nn
from torch.nn import functional as F

EMBED_DIM = 48
SEQ_LEN = 16


class LayerNorm1d:
    def __call__(self, x):
        mean = x.mean(1, keepdim=True)
        return (x - mean) / (x.var(1, keepdim=True, unbiased=False) + 1e-5).sqrt()


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.qkv = LayerNorm1d(), nn.Linear(EMBED_DIM, 3 * EMBED_DIM)

    def forward(self, x):
        return x + F.scaled_dot_product_attention(*self.qkv(self.norm(x)).chunk(3, -1), is_causal=True)


class Writer(nn.Module):
    def __init__(self, vocabulary):
        super().__init__()
        self.tok, self.pos = nn.Embedding(len(vocabulary), EMBED_DIM), nn.Embedding(SEQ_LEN, EMBED_DIM)
        self.blocks, self.head = nn.Sequential(Block(), Block()), nn.Linear(EMBED_DIM, len(vocabulary))

    def forward(self, ids):
        return self.head(self.blocks(self.tok(ids) + self.pos(torch.arange(ids.size(1)))))
