"""Rotary position embeddings: turn queries and keys, so that scores depend on distance alone."""

import torch

from step2_mask import causal_mask
from step3_attention import attention


def rope(x: torch.Tensor, offset: int = 0, base: float = 10000.0) -> torch.Tensor:
    T, hs = x.shape[-2:]
    positions = offset + torch.arange(T, device=x.device)
    frequencies = base ** (-torch.arange(0, hs, 2, device=x.device) / hs)
    angles = positions[:, None] * frequencies  # (T, hs/2), float32 whatever x is
    cos, sin = angles.cos(), angles.sin()
    a, b = x.chunk(2, dim=-1)  # each (B, h, T, hs/2)
    turned = [a * cos - b * sin, a * sin + b * cos]
    return torch.cat(turned, dim=-1).to(x.dtype)


def rope_attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, base: float = 10000.0) -> torch.Tensor:
    q, k = rope(q, base=base), rope(k, base=base)
    return attention(q, k, v, causal_mask(q.size(2)).to(q.device))
