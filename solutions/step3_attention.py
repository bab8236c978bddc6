"""Step 3: scaled dot-product attention, then the multi-head layer around it."""

import math

import torch
from torch import nn

from step2_mask import causal_mask, masked_softmax


def attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    scores = q @ k.transpose(-2, -1) / math.sqrt(q.size(-1))  # (..., T, T)
    weights = masked_softmax(scores, mask)
    return weights @ v


class CausalSelfAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)
        self.proj = nn.Linear(width, width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        B, T, d = x.shape
        h, hs = self.heads, d // self.heads
        q, k, v = self.qkv(x).chunk(3, dim=-1)
        q, k, v = (t.reshape(B, T, h, hs).transpose(1, 2) for t in (q, k, v))  # (B, h, T, hs)
        mask = causal_mask(T).to(x.device)
        out = attention(q, k, v, mask)
        out = out.transpose(1, 2).reshape(B, T, d)
        return self.proj(out)
