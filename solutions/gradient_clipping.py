"""Gradient clipping by the global norm."""

import math
from collections.abc import Iterable

import torch


def clip_gradients(params: Iterable[torch.Tensor], max_norm: float) -> float:
    grads = [p.grad for p in params if p.grad is not None]
    norm = math.sqrt(sum(g.square().sum().item() for g in grads))
    if norm > max_norm:
        for g in grads:
            g *= max_norm / norm  # one factor for all, so the direction stays
    return norm
