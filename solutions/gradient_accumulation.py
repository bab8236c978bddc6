"""One update from a batch that is too large for memory, and comes in unequal pieces."""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn import functional as F

PADDING = -100  # which cross_entropy ignores by default


def accumulated_step(
    model: nn.Module, optimizer: torch.optim.Optimizer, micro_batches: Sequence[tuple[torch.Tensor, torch.Tensor]]
) -> float:
    tokens = sum(int((y != PADDING).sum()) for _, y in micro_batches)
    optimizer.zero_grad()
    total = 0.0
    for x, y in micro_batches:
        logits = model(x).flatten(0, 1)  # (B * T, V)
        loss = F.cross_entropy(logits, y.flatten(), reduction="sum") / tokens
        loss.backward()  # adds to .grad, and frees this micro-batch's graph
        total += loss.item()
    optimizer.step()
    return total
