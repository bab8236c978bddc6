from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from gptkata.grader.engine.worker.probes import tensor_from


class Lookup(nn.Module):
    """A stand-in for a GPT, whose logits at each position are a row of `table`."""

    def __init__(self, table: torch.Tensor, row_of: Callable[[torch.Tensor], torch.Tensor]) -> None:
        super().__init__()
        self.table, self.row_of = nn.Parameter(table), row_of
        self.eval()

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        if ids.ndim != 2 or ids.dtype != torch.int64:
            raise TypeError(f"the model takes int64 ids (B, T), and was given {ids.dtype} {tuple(ids.shape)}")
        return self.table[(self.row_of(ids) + self.training) % len(self.table)]


def continued(generate: Callable[..., Any], table: torch.Tensor, ids: torch.Tensor, *options: Any) -> Any:
    """The model's choice depends on every id it is shown so far, on where each stands, and on its mode."""
    model = Lookup(table, lambda ids: ((ids + 1) * torch.arange(1, ids.size(1) + 1)).cumsum(1))
    return generate(model, ids, *options)


def sampled(generate: Callable[..., Any], table: torch.Tensor, ids: torch.Tensor, calls: int, *options: Any) -> Any:
    """The model's logits depend on the last id alone."""
    model = Lookup(table, lambda ids: ids)
    return torch.stack([tensor_from(generate(model, ids.clone(), *options), "generate") for _ in range(calls)])
