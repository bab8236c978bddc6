"""Ids come as (T, B). Attention has a norm on its queries and keys, with a learned temperature."""

import torch
from torch import nn
from torch.nn import functional as F


class CosineAttention(nn.Module):
    def __init__(self, size):
        super().__init__()
        self.project, self.out = nn.Linear(size, 3 * size), nn.Linear(size, size)
        self.temperature = nn.Parameter(torch.tensor(4.0))
        nn.init.zeros_(self.out.weight)

    def forward(self, x):
        q, k, v = self.project(F.layer_norm(x, x.shape[-1:])).transpose(0, 1).chunk(3, -1)
        scores = torch.bmm(F.normalize(q, dim=-1), F.normalize(k, dim=-1).mT) * self.temperature
        weights = (scores + torch.ones(len(x), len(x)).tril().log()).softmax(2)
        return x + self.out(torch.bmm(weights, v).transpose(0, 1))


class SequenceModel(nn.Module):
    def __init__(self, n_tokens=50, hidden_size=32, max_len=40):
        super().__init__()
        self.embedding, self.position = nn.Embedding(n_tokens, hidden_size), nn.Embedding(max_len, hidden_size)
        self.layers = nn.Sequential(CosineAttention(hidden_size), CosineAttention(hidden_size))
        self.decoder = nn.Linear(hidden_size, n_tokens)

    def forward(self, text):
        x = self.embedding(text) + self.position(torch.arange(len(text)))[:, None]
        return self.decoder(F.layer_norm(self.layers(x), x.shape[-1:]))
