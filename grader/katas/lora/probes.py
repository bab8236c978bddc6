"""A case holds the base's `weight` and `bias`, `rank`, `alpha`, an input `x`, and trained values for `A` and `B`."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from gptkata.grader.engine.worker.anatomy import forward
from gptkata.grader.engine.worker.calls import BadAnswer
from gptkata.grader.engine.worker.probes import backpropagate, gradient_of, kind_of

Build = Callable[..., nn.Module]
Case = dict[str, Any]
UNSET = 2.0**100  # stands for an entry that was never given a value


def _new(build: Build, case: Case) -> tuple[nn.Module, nn.Linear]:
    outputs, inputs = case["weight"].shape
    base = nn.Linear(inputs, outputs, bias=case["bias"] is not None)
    base.load_state_dict({name: case[name] for name in base.state_dict()})
    layer = build(base, case["rank"], case["alpha"])
    if not isinstance(layer, nn.Module):
        raise BadAnswer(f"{type(layer).__name__} is not a subclass of nn.Module.")
    layer.eval()
    return layer, base


def _factor(layer: nn.Module, case: Case, name: str) -> tuple[nn.Parameter, Callable[[torch.Tensor], torch.Tensor]]:
    """A or B, known by its shape, and what turns it the way the stub has it."""
    shape = case[name].shape
    for parameter in layer.parameters():
        if parameter.shape in (shape, shape[::-1]):
            return parameter, torch.Tensor.detach if parameter.shape == shape else lambda t: t.detach().T
    raise BadAnswer(f"LoRALinear has no parameter of shape {tuple(shape)} for {name}.")


def _trained(build: Build, case: Case, use: Callable[[Any], Any] | None = None) -> tuple[nn.Module, nn.Linear]:
    layer, base = _new(build, case)
    if use:  # so that anything kept from an earlier call goes stale
        use(layer)
    for name in "AB":
        parameter, upright = _factor(layer, case, name)
        upright(parameter).copy_(case[name])
    return layer, base


def trainable(build: Build, case: Case) -> list[tuple[str, list[int]]]:
    layer, _ = _new(build, case)
    return [(name, list(parameter.shape)) for name, parameter in layer.named_parameters() if parameter.requires_grad]


def start(build: Build, case: Case) -> dict[str, torch.Tensor]:
    # torch.empty then gives NaN, and not whatever was in memory. The public switch would import torch's compiler.
    torch._C._set_deterministic_algorithms(True, warn_only=True)
    try:
        layer, _ = _new(build, case)
    finally:
        torch._C._set_deterministic_algorithms(False)
    factors = {name: _factor(layer, case, name) for name in "AB"}
    return {name: upright(parameter).nan_to_num(UNSET) for name, (parameter, upright) in factors.items()}


def first_step(build: Build, case: Case) -> dict[str, Any]:
    """A new layer in training mode, where dropout may act on the update alone."""
    layer, _ = _new(build, case)
    layer.train()
    result = forward(layer, case["x"])
    backpropagate(result)
    reached = sum(bool(gradient_of(_factor(layer, case, name)[0]).any()) for name in "AB")
    return {"output": result, "number of factors that get a gradient": reached}


def output(build: Build, case: Case) -> torch.Tensor:
    layer, _ = _trained(build, case, use=lambda new: forward(new, case["x"]))
    return forward(layer, case["x"])


def steady(build: Build, case: Case) -> bool:
    layer, _ = _trained(build, case)
    return torch.equal(forward(layer, case["x"].clone()), forward(layer, case["x"]))


def gradients(build: Build, case: Case) -> dict[str, torch.Tensor]:
    layer, _ = _trained(build, case)
    backpropagate(forward(layer, case["x"].requires_grad_()))
    factors = {name: _factor(layer, case, name) for name in "AB"}
    found = {f"gradient of {name}": upright(gradient_of(factor)) for name, (factor, upright) in factors.items()}
    return found | {"gradient of x": gradient_of(case["x"])}


def _merge(layer: Any) -> nn.Linear:
    plain = layer.merged()
    if type(plain) is not nn.Linear:
        raise BadAnswer(f"merged returned {kind_of(plain)}, where a plain nn.Linear was expected.")
    return plain


def merged(build: Build, case: Case) -> dict[str, torch.Tensor]:
    plain = _merge(_trained(build, case, use=_merge)[0])
    bias = torch.zeros(len(plain.weight)) if plain.bias is None else plain.bias
    return {"merged weight": plain.weight, "merged bias": bias}


def after_merging(build: Build, case: Case) -> dict[str, torch.Tensor]:
    layer, base = _trained(build, case)
    _merge(layer)
    return {"base's weight afterwards": base.weight, "layer's output afterwards": forward(layer, case["x"])}
