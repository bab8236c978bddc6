"""A mixture of experts: each token goes through k of E feed-forward layers."""

import torch
from torch import nn


def route(logits: torch.Tensor, k: int) -> tuple[torch.Tensor, torch.Tensor]:
    best, chosen = logits.topk(k, dim=-1)  # (N, k)
    return best.softmax(dim=-1), chosen


def mixture(x: torch.Tensor, router: nn.Linear, experts: nn.ModuleList, k: int) -> torch.Tensor:
    tokens = x.flatten(0, 1)  # (N, d)
    weights, chosen = route(router(tokens), k)
    out = torch.zeros_like(tokens)
    for number, expert in enumerate(experts):
        rows, slots = torch.where(chosen == number)  # which tokens chose it, and as which of their k
        out[rows] += weights[rows, slots, None] * expert(tokens[rows])
    return out.view_as(x)


def balance_loss(logits: torch.Tensor, k: int) -> torch.Tensor:
    N, E = logits.shape
    choices = logits.topk(k, dim=-1).indices.flatten()
    share = choices.bincount(minlength=E) / (N * k)  # (E,), with no gradient
    probability = logits.softmax(dim=-1).mean(dim=0)  # (E,)
    return E * (share * probability).sum()
