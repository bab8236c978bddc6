"""Padding masks, and attention from one sequence to another."""

import math

import torch
from torch import Tensor


def padding_mask(lengths: Tensor, size: int) -> Tensor:
    return torch.arange(size, device=lengths.device) < lengths[:, None]


def padded_attention(q: Tensor, k: Tensor, v: Tensor, real: Tensor, causal: bool) -> Tensor:
    scores = q @ k.transpose(-2, -1) / math.sqrt(q.size(-1))  # (B, h, T, S)
    visible = real[:, None, None, :]
    if causal:
        visible = visible & torch.ones(scores.shape[-2:], dtype=torch.bool, device=q.device).tril()
    # A row of nothing but -inf would give NaN. With a finite floor it gives even weights, which are then zeroed.
    scores = scores.masked_fill(~visible, torch.finfo(scores.dtype).min)
    weights = scores.softmax(dim=-1) * visible
    return weights @ v


def cross_attention(
    x: Tensor, memory: Tensor, lengths: Tensor, wq: Tensor, wk: Tensor, wv: Tensor, wo: Tensor, heads: int
) -> Tensor:
    def split(t: Tensor) -> Tensor:
        return t.view(t.size(0), t.size(1), heads, -1).transpose(1, 2)  # (B, h, T or S, hs)

    q, k, v = split(x @ wq), split(memory @ wk), split(memory @ wv)
    out = padded_attention(q, k, v, padding_mask(lengths, memory.size(1)), causal=False)
    return out.transpose(1, 2).reshape(x.shape) @ wo
