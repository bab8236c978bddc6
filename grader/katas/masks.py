"""Masks for checks to hand out."""

import torch

from gptkata.grader.engine.judge.trial import Trial


def causal(size: int) -> torch.Tensor:
    return torch.ones(size, size, dtype=torch.bool).tril()


def scattered(trial: Trial, size: int) -> torch.Tensor:
    """Neither causal nor symmetric. Every row and every column has a visible entry, and a hidden one."""
    mask = trial.randn(size, size) > 0
    rows = torch.arange(size)
    mask[rows, (rows + 1) % size] = True
    mask[rows, (rows - 1) % size] = False
    return mask
