"""A classifier on top of a transformer: pool each padded sequence into one vector."""

import torch


def mean_pool(hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    total = hidden.masked_fill(~mask[..., None], 0).sum(dim=1)  # (B, d)
    count = mask.sum(dim=1, keepdim=True)  # (B, 1)
    return total / count.clamp(min=1)


def last_token(hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    B, T = mask.shape
    last = (torch.arange(T, device=mask.device) * mask).argmax(dim=1)  # (B,)
    return hidden[torch.arange(B), last]


def classify(
    hidden: torch.Tensor, mask: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, pooling: str
) -> torch.Tensor:
    pool = {"mean": mean_pool, "last": last_token}[pooling]
    return pool(hidden, mask) @ weight.T + bias  # (B, C)
