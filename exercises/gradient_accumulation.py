"""One update from a batch that is too large for memory, and comes in unequal pieces."""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn import functional as F


def accumulated_step(
    model: nn.Module, optimizer: torch.optim.Optimizer, micro_batches: Sequence[tuple[torch.Tensor, torch.Tensor]]
) -> float:
    """Make the one update that all the micro-batches would give as a single batch.

    model:         maps int64 ids (B, T) to logits (B, T, V); it arrives in training mode
    micro_batches: a list of (x, y), both int64 (B, T), where y[b, t] is the target for
                   logits[b, t]. B and T may differ from one pair to the next.

    A target of -100 is padding and does not count. A whole micro-batch may be padding,
    but not all of them. The loss is the mean cross-entropy over all the targets that
    count. Return it, from before the update, as a Python float.

    Step `optimizer` once, on that loss's gradient alone, however many calls came before.
    Don't clip it. Memory holds one micro-batch: each one's backward pass must have freed
    its graph before the next goes through the model. Leave the micro-batches unchanged.

    >>> model = nn.Embedding.from_pretrained(torch.zeros(4, 4), freeze=False)
    >>> optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    >>> pair = (torch.tensor([[0, 1]]), torch.tensor([[3, -100]]))
    >>> round(accumulated_step(model, optimizer, [pair, pair]), 3)  # ln 4
    1.386
    """
    raise NotImplementedError
