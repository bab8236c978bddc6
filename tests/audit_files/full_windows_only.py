"""The mask is never cut to the input's length, and the loss is given probabilities."""

import torch
import torch.nn as nn
import torch.nn.functional as F

context_size = 10
n_embed = 24
vocab_size = 40


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.qkv = nn.Linear(n_embed, 3 * n_embed)
        self.mask = torch.tril(torch.ones(context_size, context_size))

    def forward(self, x):
        q, k, v = self.qkv(x).chunk(3, dim=-1)
        scores = q @ k.transpose(1, 2) / n_embed**0.5
        scores = scores.masked_fill(self.mask == 0, float("-inf"))
        return x + scores.softmax(-1) @ v


class GPT(nn.Module):
    def __init__(self):
        super().__init__()
        self.tok, self.pos = nn.Embedding(vocab_size, n_embed), nn.Embedding(context_size, n_embed)
        self.rest = nn.Sequential(Attention(), nn.LayerNorm(n_embed), nn.Linear(n_embed, vocab_size))

    def forward(self, idx, targets=None):
        logits = self.rest(self.tok(idx) + self.pos(torch.arange(idx.size(1))))
        if targets is None:
            return logits
        return F.cross_entropy(logits.softmax(-1).mT, targets), logits
