from collections.abc import Callable
from typing import Any

import torch
from torch import nn


def clipped(
    clip: Callable[..., Any],
    weights: list[torch.Tensor],
    gradients: list[torch.Tensor | None],
    max_norm: float,
    lazy: bool,
) -> dict[str, Any]:
    parameters = [nn.Parameter(weight) for weight in weights]
    for parameter, gradient in zip(parameters, gradients, strict=True):
        parameter.grad = gradient
    norm = clip((p for p in parameters) if lazy else list(parameters), max_norm)
    observed = {f"gradient of parameter {number}": p.grad for number, p in enumerate(parameters, 1)}
    values = {f"value of parameter {number}": p for number, p in enumerate(parameters, 1)}
    return observed | {"returned norm": norm} | values
