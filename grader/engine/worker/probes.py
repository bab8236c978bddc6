"""Probes that any kata can use on a function."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from gptkata.grader.engine.worker.calls import BadAnswer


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


def kind_of(value: Any) -> str:
    """A value's type, as a message would say it."""
    if value is None:
        return "None"
    name = "tensor" if isinstance(value, torch.Tensor) else getattr(value, "type_name", type(value).__name__)
    return f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"


def tensor_from(value: Any, source: str) -> torch.Tensor:
    if not isinstance(value, torch.Tensor):
        raise BadAnswer(f"{source} returned {kind_of(value)}, where a tensor was expected.")
    return value


def noise_like(tensor: torch.Tensor, seed: int = 0) -> torch.Tensor:
    return torch.randn(tensor.shape, generator=torch.Generator().manual_seed(seed))


def backpropagate(output: torch.Tensor) -> None:
    """Weight the outputs unevenly, because the gradient of a plain sum hides too much."""
    if output.requires_grad:
        (output * noise_like(output)).sum().backward()


def gradient_of(tensor: torch.Tensor) -> torch.Tensor:
    return torch.zeros_like(tensor) if tensor.grad is None else tensor.grad


def result(function: Callable[..., Any], *args: Any) -> Any:
    return function(*args)


def named_parts(function: Callable[..., Any], names: list[str], *args: Any) -> dict[str, Any]:
    """The items of a returned tuple, under the names that a message should use. An empty name leaves its item out."""
    parts = function(*args)
    if not isinstance(parts, (tuple, list)):
        raise BadAnswer(f"It returned {kind_of(parts)}, where a tuple of {len(names)} items was expected.")
    if len(parts) != len(names):
        raise BadAnswer(f"It returned {len(parts)} items, where {len(names)} were expected.")
    return {name: part for name, part in zip(names, parts, strict=True) if name}


def changed_arguments(function: Callable[..., Any], *args: Any) -> list[int]:
    """The positions of the tensors that the call modified."""
    before = {place: arg.clone() for place, arg in enumerate(args) if isinstance(arg, torch.Tensor)}
    function(*args)
    return [place for place, copy in before.items() if not torch.equal(args[place], copy)]


def with_gradients(function: Callable[..., Any], *args: Any) -> dict[str, Any]:
    """The output, and its gradient with respect to each float tensor among the arguments."""
    leaves = {
        place: arg.requires_grad_()
        for place, arg in enumerate(args)
        if isinstance(arg, torch.Tensor) and arg.is_floating_point()
    }
    output = function(*(arg.clone() if place in leaves else arg for place, arg in enumerate(args)))
    backpropagate(tensor_from(output, "It"))
    gradients = {f"gradient for argument {place + 1}": gradient_of(leaf) for place, leaf in leaves.items()}
    return {"output": output} | gradients


def with_first_gradients(function: Callable[..., Any], count: int, *args: Any) -> dict[str, Any]:
    """Like `with_gradients`, where all but the first `count` arguments are constants."""
    return with_gradients(lambda *first: function(*first, *args[count:]), *args[:count])
