"""Attention by hand: no scaled_dot_product_attention, no nn.MultiheadAttention."""

from config import ModelConfig
from torch import nn
from utils import Projection

import step2_mask


def attention(q, k, v, mask, *, dropout=None):
    weights = step2_mask.masked_softmax((q / q.size(-1) ** 0.5) @ k.mT, mask)
    return (weights if dropout is None else dropout(weights)) @ v


class CausalSelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.config = ModelConfig(width, heads)
        self.projections = nn.ModuleDict(
            {r: Projection(width, width, feeds_residual=r == "out") for r in sorted(["query", "key", "value", "out"])}
        )
        self.dropout = nn.Dropout(self.config.dropout)
        self.register_buffer("mask", step2_mask.causal_mask(16), persistent=False)

    def _mask(self, size):
        if size > len(self.mask):
            self.mask = step2_mask.causal_mask(2 * size, device=self.mask.device)
        return self.mask[:size, :size].clone()

    def forward(self, x):
        B, T, d = x.shape
        parts = {
            r[0]: self.projections[r](x).view(B, T, -1, self.config.head_size).transpose(1, 2)
            for r in ("value", "query", "key")
        }
        y = attention(**parts, mask=self._mask(T), dropout=self.dropout)
        return self.projections["out"](y.transpose(1, 2).reshape(B, T, d))
