"""Probes that any kata can use on a function."""

from collections.abc import Callable
from typing import Any

import torch

from gptkata.grader.engine.worker.calls import BadAnswer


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
