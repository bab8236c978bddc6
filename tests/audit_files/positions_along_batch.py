"""Sinusoids made for (T, B, C) meet (B, T, C), and the feed-forward layer has no activation."""

import torch
from torch import nn


class Encoding(nn.Module):
    def __init__(self, d_model, max_len=500):
        super().__init__()
        self.register_buffer("pe", torch.sin(torch.arange(max_len)[:, None, None] / torch.linspace(1, 50, d_model)))

    def forward(self, x):
        return x + self.pe[: x.size(0)]


class Poet(nn.Module):
    def __init__(self, vocab_size, d_model=32, nhead=4):
        super().__init__()
        self.embed = nn.Sequential(nn.Embedding(vocab_size, d_model), Encoding(d_model))
        self.attention = nn.MultiheadAttention(d_model, nhead, batch_first=True)
        self.widen, self.narrow = nn.Linear(d_model, 4 * d_model), nn.Linear(4 * d_model, d_model)
        self.head = nn.Sequential(nn.LayerNorm(d_model), nn.Linear(d_model, vocab_size))

    def forward(self, ids):
        x = self.embed(ids)
        x = x + self.attention(x, x, x, attn_mask=torch.ones(x.size(1), x.size(1)).triu(1).bool())[0]
        x = x + self.narrow(self.widen(x))
        return self.head(x)
