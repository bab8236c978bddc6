import weakref
from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from gptkata.grader.engine.worker.probes import changed_arguments

Batch = tuple[torch.Tensor, torch.Tensor]


class _Saved:
    """Stands for a tensor that autograd keeps for a backward pass, and lives exactly as long."""

    def __init__(self, tensor: torch.Tensor) -> None:
        self.tensor = tensor.detach()


class Watched(nn.Module):
    """A small model that notes how many positions are in memory whenever it runs."""

    def __init__(self, table: torch.Tensor, head: torch.Tensor) -> None:
        super().__init__()
        self.table, self.head = nn.Parameter(table), nn.Parameter(head)
        self.graphs: weakref.WeakKeyDictionary[_Saved, int] = weakref.WeakKeyDictionary()
        self.given, self.held = [0], [0]

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        self.given.append(ids.numel())
        self.held.append(ids.numel() + sum(self.graphs.values()))

        def pack(tensor: torch.Tensor) -> _Saved:
            saved = _Saved(tensor)
            self.graphs[saved] = ids.numel()
            return saved

        embedded = self.table[ids]
        with torch.autograd.graph.saved_tensors_hooks(pack, lambda saved: saved.tensor):
            hidden = embedded.tanh()  # saves one tensor
        return hidden @ self.head * (1.0 if self.training else 0.5)  # as with dropout, the mode matters


class Descent:
    """Plain gradient descent. torch's own optimizers import its compiler, which takes longer than a whole check."""

    def __init__(self, model: nn.Module) -> None:
        self.param_groups: list[dict[str, Any]] = [{"params": list(model.parameters()), "lr": 1.0}]
        self.zero_grad = model.zero_grad
        self.steps = 0

    def step(self) -> None:
        self.steps += 1
        [group] = self.param_groups
        for parameter in group["params"]:
            if parameter.grad is not None:
                parameter.detach().sub_(group["lr"] * parameter.grad)


def updates(step: Callable[..., Any], weights: list[torch.Tensor], calls: list[list[Batch]]) -> dict[str, Any]:
    model = Watched(*weights)
    optimizer = Descent(model)
    observed: dict[str, Any] = {}
    for number, micro_batches in enumerate(calls, 1):
        before = nn.utils.parameters_to_vector(model.parameters()).detach()
        optimizer.steps = 0
        loss = step(model, optimizer, micro_batches)
        observed[f"change in the weights at call {number}"] = nn.utils.parameters_to_vector(model.parameters()) - before
        observed[f"loss returned by call {number}"] = loss
        observed[f"number of optimizer steps in call {number}"] = optimizer.steps
    return observed


def positions(step: Callable[..., Any], weights: list[torch.Tensor], micro_batches: list[Batch]) -> dict[str, int]:
    """The most positions that went through the model in one pass, and the most that were in memory together."""
    model = Watched(*weights)
    step(model, Descent(model), micro_batches)
    return {"in one pass": max(model.given), "in memory": max(model.held)}


def changes_the_batch(step: Callable[..., Any], weights: list[torch.Tensor], x: torch.Tensor, y: torch.Tensor) -> bool:
    model = Watched(*weights)
    return bool(changed_arguments(lambda *batch: step(model, Descent(model), [batch]), x, y))
