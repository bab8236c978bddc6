"""Grouped-query attention: several query heads share one head of keys and values."""

import torch
from torch import Tensor

from step2_mask import causal_mask
from step3_attention import attention


def grouped_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    group = q.size(1) // k.size(1)
    k = torch.repeat_interleave(k, group, dim=1)  # (B, h, T, hs), from heads 0, 0, ..., 1, 1, ...
    v = torch.repeat_interleave(v, group, dim=1)
    return attention(q, k, v, causal_mask(q.size(2)).to(q.device))


def grouped_layer(x: Tensor, wq: Tensor, wk: Tensor, wv: Tensor, wo: Tensor, heads: int, kv_heads: int) -> Tensor:
    B, T, d = x.shape
    hs = d // heads
    q = (x @ wq).view(B, T, heads, hs).transpose(1, 2)  # (B, h, T, hs)
    k, v = ((x @ w).view(B, T, kv_heads, hs).transpose(1, 2) for w in (wk, wv))  # (B, g, T, hs)
    out = grouped_attention(q, k, v)
    return out.transpose(1, 2).reshape(B, T, d) @ wo
