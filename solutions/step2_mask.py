"""Step 2: keep each position from looking at the future."""

import torch


def causal_mask(size: int) -> torch.Tensor:
    return torch.ones(size, size, dtype=torch.bool).tril()


def masked_softmax(scores: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    scores = scores.masked_fill(~mask, float("-inf"))
    return scores.softmax(dim=-1)
