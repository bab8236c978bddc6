from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from gptkata.grader.engine.worker.probes import backpropagate, gradient_of, tensor_from

Mixture = Callable[..., Any]


class Expert(nn.Module):
    """Not linear, and not zero at zero, so that scaling or zeroing its input is not the same as doing so afterwards."""

    def __init__(self, weight: torch.Tensor) -> None:
        super().__init__()
        self.weight, self.tokens_seen = nn.Parameter(weight), 0

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        self.tokens_seen += x.numel() // len(self.weight)
        return torch.cos(x @ self.weight.to(x.dtype))


def _run(mixture: Mixture, x: torch.Tensor, gate: Any, weights: torch.Tensor, k: int) -> tuple[Any, ...]:
    router = nn.Linear(x.size(-1), len(weights))
    router.weight, router.bias = map(nn.Parameter, gate)
    experts = nn.ModuleList(Expert(weight.clone()) for weight in weights)
    return tensor_from(mixture(x, router, experts, k), "mixture"), router, experts


def output(mixture: Mixture, *args: Any) -> torch.Tensor:
    result: torch.Tensor = _run(mixture, *args)[0]
    return result


def tokens_seen(mixture: Mixture, *args: Any) -> tuple[int, ...]:
    return tuple(expert.tokens_seen for expert in _run(mixture, *args)[2])


def input_afterwards(mixture: Mixture, x: torch.Tensor, *args: Any) -> torch.Tensor:
    _run(mixture, x, *args)
    return x


def gradients(mixture: Mixture, x: torch.Tensor, *args: Any) -> dict[str, torch.Tensor]:
    result, router, experts = _run(mixture, x.requires_grad_().clone(), *args)
    backpropagate(result)
    return {
        "gradient of the router": gradient_of(router.weight),
        "gradient of the experts": torch.stack([gradient_of(expert.weight) for expert in experts]),
        "gradient of x": gradient_of(x),
    }


def routing_gradient(route: Callable[..., Any], logits: torch.Tensor, k: int) -> dict[str, torch.Tensor]:
    weights, _ = route(logits.requires_grad_().clone(), k)
    backpropagate(weights)
    return {"gradient of logits": gradient_of(logits)}
