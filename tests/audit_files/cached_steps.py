"""Sizes only in the call, einops, a gated feed-forward layer, and sampling with a cache of keys and values."""

import torch
from einops import einsum, rearrange
from einops.layers.torch import Rearrange
from torch import nn
from torch.nn import functional as F


class Mixer(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.qkv = nn.Sequential(nn.Linear(width, 3 * width), Rearrange("b t (r h d) -> r b h t d", r=3, h=2))
        self.out = nn.Linear(width, width)

    def forward(self, x, past):
        q, k, v = self.qkv(x)
        k, v = (torch.cat([past[0], k], 2), torch.cat([past[1], v], 2)) if past else (k, v)
        scores = einsum(q, k, "b h i d, b h j d -> b h i j") / q.size(-1) ** 0.5
        scores = scores + torch.full(scores.shape[-2:], -torch.inf).triu(k.size(2) - q.size(2) + 1)
        weights = scores.softmax(-1)
        mixed = rearrange(einsum(weights, v, "b h i j, b h j d -> b h i d"), "b h t d -> b t (h d)")
        return self.out(mixed), (k, v)


class Stage(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.before, self.between, self.mixer = nn.LayerNorm(width), nn.LayerNorm(width), Mixer(width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(2 * width, width)

    def forward(self, x, past):
        mixed, past = self.mixer(self.before(x), past)
        middle = x + mixed
        gate, value = self.up(self.between(middle)).chunk(2, -1)
        return middle + self.down(F.silu(gate) * value), past


class Writer(nn.Module):
    def __init__(self, vocab_size, width):
        super().__init__()
        self.tokens, self.places = nn.Embedding(vocab_size, width), nn.Embedding(16, width)
        self.stages = nn.ModuleList(Stage(width) for _ in range(2))
        self.head = nn.Linear(width, vocab_size)

    def forward(self, ids, targets=None, cache=None):
        start = cache[0][0].size(2) if cache else 0
        x = self.tokens(ids) + self.places(start + torch.arange(ids.size(1)))
        kept = []
        for stage, past in zip(self.stages, cache or [None, None]):
            x, past = stage(x, past)
            kept.append(past)
        logits = self.head(x)
        return logits, targets is not None and F.cross_entropy(logits.mT, targets), kept

    def generate(self, ids, max_new_tokens):
        cache = None
        for _ in range(max_new_tokens):
            cache = cache if ids.size(1) <= 16 else None
            logits, _, cache = self(ids[:, -1:] if cache else ids[:, -16:], cache=cache)
            ids = torch.cat([ids, torch.multinomial(logits[:, -1].softmax(-1), 1)], 1)
        return ids
