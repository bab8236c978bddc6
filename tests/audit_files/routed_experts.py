"""Each token goes to one expert, and the router learns only from an auxiliary loss."""

import torch
from torch import nn
from torch.nn import functional as F


class Hyper:
    vocab_size = 80
    context = 24
    width = 40
    heads = 5
    layers = 2
    experts = 6


class Mixture(nn.Module):
    def __init__(self, hp):
        super().__init__()
        self.chooser = nn.Linear(hp.width, hp.experts)
        self.experts = nn.ModuleList(
            nn.Sequential(nn.Linear(hp.width, 64), nn.GELU(), nn.Linear(64, hp.width)) for _ in range(hp.experts)
        )

    def forward(self, x):
        rows = x.flatten(0, 1)
        chances = self.chooser(rows).softmax(-1)
        self.balance = chances.mean(0).square().sum()
        chosen, out = chances.argmax(-1), torch.zeros_like(rows)
        for number, expert in enumerate(self.experts):
            if (chosen == number).any():
                out[chosen == number] = expert(rows[chosen == number])
        return out.view_as(x)


class Block(nn.Module):
    def __init__(self, hp):
        super().__init__()
        self.attention = nn.MultiheadAttention(hp.width, hp.heads, batch_first=True)
        self.mixture, self.norm1, self.norm2 = Mixture(hp), nn.LayerNorm(hp.width), nn.LayerNorm(hp.width)

    def forward(self, x):
        h, hidden = self.norm1(x), torch.ones(x.size(1), x.size(1), dtype=torch.bool).triu(1)
        x = x + self.attention(h, h, h, attn_mask=hidden)[0]
        return x + self.mixture(self.norm2(x))


class SparseGPT(nn.Module):
    def __init__(self, hp):
        super().__init__()
        self.tokens, self.positions = nn.Embedding(hp.vocab_size, hp.width), nn.Embedding(hp.context, hp.width)
        self.blocks = nn.Sequential(*(Block(hp) for _ in range(hp.layers)))
        self.norm, self.head = nn.LayerNorm(hp.width), nn.Linear(hp.width, hp.vocab_size)

    def forward(self, ids, labels=None):
        logits = self.head(self.norm(self.blocks(self.tokens(ids) + self.positions.weight[: ids.size(1)])))
        if labels is None:
            return {"logits": logits}
        balance = sum(block.mixture.balance for block in self.blocks)
        return {"loss": F.cross_entropy(logits.mT, labels) + 0.01 * balance, "logits": logits}
