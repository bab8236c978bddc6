"""A take-home whose position table is indexed with the tokens, and whose feed-forward result is dropped."""

import torch
from torch import nn
from torch.nn import functional as F


class DecoderBlock(nn.Module):
    def __init__(self, d_model: int, n_heads: int) -> None:
        super().__init__()
        self.n_heads, self.norm = n_heads, nn.LayerNorm(d_model)
        self.qkv = nn.Linear(d_model, 3 * d_model)
        self.feed_forward = nn.Sequential(nn.Linear(d_model, 96), nn.GELU(), nn.Linear(96, d_model))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (3, self.n_heads, -1)).permute(2, 0, 3, 1, 4)
        x = x + F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2)
        out = x + self.feed_forward(x)
        return x


class Solution(nn.Module):
    def __init__(self, vocab_size: int, context_length: int, d_model: int, n_heads: int, n_blocks: int) -> None:
        super().__init__()
        self.words, self.positions = nn.Embedding(vocab_size, d_model), nn.Embedding(context_length, d_model)
        self.blocks = nn.Sequential(*(DecoderBlock(d_model, n_heads) for _ in range(n_blocks)))
        self.unembed = nn.Sequential(nn.LayerNorm(d_model), nn.Linear(d_model, vocab_size))

    def forward(self, context: torch.Tensor) -> torch.Tensor:
        x = self.words(context)
        x = x + self.positions(context)
        return self.unembed(self.blocks(x))
