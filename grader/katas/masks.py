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


def from_digits(*rows: str) -> torch.Tensor:
    """A row for each word, True at each 1."""
    return torch.tensor([[digit == "1" for digit in row] for row in rows])


def answer_mask(trial: Trial, rows: int, length: int) -> torch.Tensor:
    """The first row has the longest answer that fits. The others are all of different lengths, and padded."""
    sizes = [length - 1, *trial.random.sample(range(1, length - 2), rows - 1)]
    starts = [1, *(trial.random.randrange(2, length - size) for size in sizes[1:])]
    places = torch.arange(length) - torch.tensor(starts)[:, None]
    return (places >= 0) & (places < torch.tensor(sizes)[:, None])
