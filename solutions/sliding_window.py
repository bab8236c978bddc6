"""Sliding-window attention: each position sees only the latest few, so the cache stops growing."""

import math

import torch
from torch import Tensor

from step3_attention import attention


def window_mask(size: int, window: int) -> Tensor:
    places = torch.arange(size)
    distance = places[:, None] - places  # (T, T): how far key j lies behind query i
    return (distance >= 0) & (distance < window)


def window_attention(q: Tensor, k: Tensor, v: Tensor, window: int) -> Tensor:
    mask = window_mask(q.size(2), window).to(q.device)
    return attention(q, k, v, mask)


def window_step(
    q: Tensor, k: Tensor, v: Tensor, keys: Tensor, values: Tensor, window: int
) -> tuple[Tensor, Tensor, Tensor]:
    keys, values = torch.cat([keys, k], dim=2), torch.cat([values, v], dim=2)
    keys, values = keys[:, :, -window:], values[:, :, -window:]  # all that is left is visible, so there is no mask
    scores = q @ keys.transpose(-2, -1) / math.sqrt(q.size(-1))  # (B, h, 1, at most window)
    return scores.softmax(dim=-1) @ values, keys, values
