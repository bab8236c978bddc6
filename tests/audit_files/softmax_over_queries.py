"""A config that is a plain class with a constructor, and flattened logits."""

import torch
import torch.nn.functional as F
from torch import nn


class Options:
    def __init__(self, vocab_size, **changes):
        self.vocab_size, self.n_embed, self.window = vocab_size, 36, 12
        self.__dict__.update(changes)


class SelfAttention(nn.Module):
    def __init__(self, opts):
        super().__init__()
        self.to_q, self.to_k, self.to_v = (nn.Linear(opts.n_embed, opts.n_embed) for _ in range(3))

    def forward(self, x):
        scores = self.to_q(x) @ self.to_k(x).transpose(1, 2) / x.size(-1) ** 0.5
        scores = scores + torch.ones(x.size(1), x.size(1)).tril().log()
        weights = F.softmax(scores, dim=1)
        return weights @ self.to_v(x)


class LM(nn.Module):
    def __init__(self, opts):
        super().__init__()
        self.tok, self.pos = nn.Embedding(opts.vocab_size, opts.n_embed), nn.Embedding(opts.window, opts.n_embed)
        self.attend, self.norm = SelfAttention(opts), nn.LayerNorm(opts.n_embed)
        self.head = nn.Linear(opts.n_embed, opts.vocab_size)

    def forward(self, x, y):
        h = self.tok(x) + self.pos(torch.arange(x.size(1)))
        logits = self.head(self.norm(h + self.attend(h))).flatten(0, 1)
        return logits, F.cross_entropy(logits, y.flatten())
