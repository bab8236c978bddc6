from collections.abc import Callable
from typing import Any

import torch
from torch import nn

Gradients = list[torch.Tensor | None]  # one for each parameter


def _give(parameters: list[nn.Parameter], gradients: Gradients) -> None:
    for parameter, gradient in zip(parameters, gradients, strict=True):
        parameter.grad = None if gradient is None else gradient.clone()


def updates(
    build: Callable[..., Any],
    weights: list[torch.Tensor],
    steps: list[Gradients],
    options: dict[str, Any],
    lazy: bool = False,
    clear: bool = False,
) -> dict[str, torch.Tensor]:
    """Changes are compared and not the weights themselves, beside which a wrong update would look small."""
    parameters = [nn.Parameter(weight) for weight in weights]
    optimizer = build((p for p in parameters) if lazy else list(parameters), **options)
    observed = {}
    for step, gradients in enumerate(steps, 1):
        before = [parameter.detach().clone() for parameter in parameters]
        if clear:
            optimizer.zero_grad()
        _give(parameters, gradients)
        optimizer.step()
        for number, (parameter, old) in enumerate(zip(parameters, before, strict=True), 1):
            observed[f"change in parameter {number} at step {step}"] = parameter.detach() - old
            parameter.detach().nan_to_num_(0, 0, 0)  # so that one bad step does not hide what the next ones do
    return observed


def last_update(build: Callable[..., Any], weights: list[torch.Tensor], *scenario: Any) -> dict[str, torch.Tensor]:
    return dict(list(updates(build, weights, *scenario).items())[-len(weights) :])


def beside_another(build: Callable[..., Any], weights: list[torch.Tensor], *scenario: Any) -> dict[str, torch.Tensor]:
    def build_two(parameters: Any, **options: Any) -> Any:
        first = build(parameters, **options)
        updates(build, [weight.clone() for weight in weights], [[-weight for weight in weights]], {})
        return first

    return updates(build_two, weights, *scenario)


def gradients_left(build: Callable[..., Any], weights: list[torch.Tensor], gradients: Gradients) -> dict[str, Any]:
    parameters = [nn.Parameter(weight) for weight in weights]
    optimizer = build(list(parameters), lr=0.1, weight_decay=0.3)
    _give(parameters, gradients)
    optimizer.step()
    observed = {f"gradient of parameter {n} after step": p.grad for n, p in enumerate(parameters, 1)}
    observed = {name: None if grad is None else grad.clone() for name, grad in observed.items()}
    optimizer.zero_grad()
    return observed | {f"gradient of parameter {n} after zero_grad": p.grad for n, p in enumerate(parameters, 1)}


def still_trainable(build: Callable[..., Any], weights: list[torch.Tensor], gradients: Gradients) -> bool:
    parameters = [nn.Parameter(weight) for weight in weights]
    optimizer = build(list(parameters))
    _give(parameters, gradients)
    optimizer.step()
    return torch.is_grad_enabled() and all(parameter.requires_grad for parameter in parameters)
