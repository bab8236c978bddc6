"""Heads are split with a bare view, and attention has no skip connection."""

import math

import torch as th
from torch.nn import Embedding, LayerNorm, Linear, Module, ModuleList


class Attention(Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads, self.projections = heads, ModuleList(Linear(width, width) for _ in range(3))

    def forward(self, x):
        B, T, D = x.shape
        q, k, v = (layer(x).view(B, self.heads, T, D // self.heads) for layer in self.projections)
        scores = (q @ k.mT / math.sqrt(D // self.heads)).masked_fill(th.ones(T, T).triu(1) == 1, -math.inf)
        return (scores.softmax(-1) @ v).transpose(1, 2).reshape(B, T, D)


class Stack(Module):
    def __init__(self, vocab, context, width, heads):
        super().__init__()
        self.tokens, self.places = Embedding(vocab, width), Embedding(context, width)
        self.attention, self.norm, self.head = Attention(width, heads), LayerNorm(width), Linear(width, vocab)

    def forward(self, ids):
        x = self.attention(self.tokens(ids) + self.places(th.arange(ids.size(1))))
        return self.head(self.norm(x))
