"""GELU and dropout by hand."""

import math

import torch


def gelu(x: torch.Tensor) -> torch.Tensor:
    chance_below = 0.5 * (1 + torch.erf(x / math.sqrt(2)))
    return x * chance_below


def dropout(x: torch.Tensor, p: float, training: bool) -> torch.Tensor:
    if not training:
        return x
    keep = torch.rand_like(x) >= p
    scale = 1 / (1 - p) if p < 1 else 0.0
    return x * keep * scale
