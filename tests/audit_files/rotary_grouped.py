"""RoPE, RMSNorm, grouped queries and a gated feed-forward layer, at billions of parameters."""

from dataclasses import dataclass
from typing import Optional

import torch
import torch.nn.functional as F
from torch import nn


@dataclass
class ModelArgs:
    dim: int = 4096
    n_layers: int = 32
    n_heads: int = 32
    n_kv_heads: Optional[int] = 8
    vocab_size: int = -1
    max_seq_len: int = 2048


class RMSNorm(nn.Module):
    def __init__(self, dim):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(dim))

    def forward(self, x):
        return (x.float() * torch.rsqrt(x.float().square().mean(-1, keepdim=True) + 1e-6)).type_as(x) * self.weight


def rotate(x, turns):
    pairs = torch.view_as_complex(x.float().reshape(*x.shape[:-1], -1, 2))
    return torch.view_as_real(pairs * turns[: x.size(1), None]).flatten(3).type_as(x)


class Layer(nn.Module):
    def __init__(self, args):
        super().__init__()
        self.head_dim, self.group = args.dim // args.n_heads, args.n_heads // args.n_kv_heads
        self.wq, self.wo = nn.Linear(args.dim, args.dim, bias=False), nn.Linear(args.dim, args.dim, bias=False)
        self.wk, self.wv = (nn.Linear(args.dim, args.n_kv_heads * self.head_dim, bias=False) for _ in "kv")
        self.w1, self.w3 = (nn.Linear(args.dim, 2 * args.dim, bias=False) for _ in range(2))
        self.w2 = nn.Linear(2 * args.dim, args.dim, bias=False)
        self.attention_norm, self.ffn_norm = RMSNorm(args.dim), RMSNorm(args.dim)

    def forward(self, x, turns, mask):
        h = self.attention_norm(x)
        q, k, v = (w(h).unflatten(-1, (-1, self.head_dim)) for w in (self.wq, self.wk, self.wv))
        q, k = rotate(q, turns), rotate(k, turns)
        k, v = (t.repeat_interleave(self.group, dim=2) for t in (k, v))
        scores = torch.einsum("bihd,bjhd->bhij", q, k) / self.head_dim**0.5 + mask
        x = x + self.wo(torch.einsum("bhij,bjhd->bihd", F.softmax(scores.float(), dim=-1).type_as(q), v).flatten(2))
        h = self.ffn_norm(x)
        return x + self.w2(F.silu(self.w1(h)) * self.w3(h))


class Transformer(nn.Module):
    def __init__(self, params: ModelArgs):
        super().__init__()
        self.tok_embeddings = nn.Embedding(params.vocab_size, params.dim)
        self.layers = nn.ModuleList(Layer(params) for _ in range(params.n_layers))
        self.norm, self.output = RMSNorm(params.dim), nn.Linear(params.dim, params.vocab_size, bias=False)
        size = params.dim // params.n_heads
        angles = torch.outer(torch.arange(params.max_seq_len).float(), 10000 ** (-torch.arange(0, size, 2) / size))
        self.turns = torch.polar(torch.ones_like(angles), angles)

    def forward(self, tokens, start_pos):
        x, n = self.tok_embeddings(tokens), tokens.size(1)
        for layer in self.layers:
            x = layer(x, self.turns[start_pos:], torch.full((n, n), float("-inf")).triu(1))
        return self.output(self.norm(x))
