"""SwiGLU: the gated feed-forward layer of Llama."""

import math

import torch
from torch.nn import functional as F


def swiglu(x: torch.Tensor, w_gate: torch.Tensor, w_up: torch.Tensor, w_down: torch.Tensor) -> torch.Tensor:
    gate, up = x @ w_gate.T, x @ w_up.T  # (..., f)
    hidden = F.silu(gate) * up
    return hidden @ w_down.T


def hidden_width(width: int, multiple: int) -> int:
    even = 8 * width / 3  # three matrices of d * f against two of d * 4d
    return multiple * math.ceil(even / multiple)
