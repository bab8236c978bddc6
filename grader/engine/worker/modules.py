"""Probes that any kata can use on an nn.Module. Keys that start with `_` depend on style and are never compared."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from gptkata.grader.engine.worker.anatomy import Anatomy, Sizes, forward, sample_input
from gptkata.grader.engine.worker.calls import BadAnswer
from gptkata.grader.engine.worker.layers import find_layers
from gptkata.grader.engine.worker.probes import gradient_of, noise_like

Build = Callable[..., nn.Module]


def _numbered(results: list[torch.Tensor]) -> dict[str, torch.Tensor]:
    return {"output" if len(results) == 1 else f"output of call {n}": result for n, result in enumerate(results, 1)}


def shapes(build: Build, sizes: Sizes, inputs: list[torch.Tensor]) -> dict[str, torch.Tensor]:
    """Zeros in the shape of the output for each input in turn, on one instance."""
    model = build(*sizes["args"])
    if not isinstance(model, nn.Module):
        raise BadAnswer(f"{type(model).__name__} is not a subclass of nn.Module.")
    return _numbered([torch.zeros_like(forward(model, x)) for x in inputs])


def outputs(
    build: Build, sizes: Sizes, inputs: list[torch.Tensor], seed: int, training: bool = False
) -> dict[str, torch.Tensor]:
    """The output for each input, with weights drawn from `seed`."""
    body = Anatomy(build, sizes)
    body.randomise(seed, body.wirings)
    body.model.train(training)
    results = []
    with torch.no_grad():
        for x in inputs:
            torch.default_generator.manual_seed(seed)  # the same dropout each time
            results.append(forward(body.model, x))
    return _numbered(results)


def with_gradients(build: Build, sizes: Sizes, x: torch.Tensor, seed: int, blind: bool = False) -> dict[str, Any]:
    """The output, and the gradients of the input and of every role, with weights drawn from `seed`."""
    body = Anatomy(build, sizes, x if x.size(1) > 1 else None)
    body.randomise(seed, body.wirings, blind)
    observed = {"output": body.take_gradients(x.requires_grad_(x.is_floating_point()))}
    if x.requires_grad:
        observed["gradient of the input"] = gradient_of(x)
    return observed | {f"gradient of the {role}": value for role, value in body.read(gradient_of).items()}


def changes_input(build: Build, sizes: Sizes, x: torch.Tensor) -> bool:
    given = x.clone()
    with torch.no_grad():
        build(*sizes["args"])(given)
    return not torch.equal(given, x)


def _idle_entries(body: Anatomy) -> dict[str, torch.Tensor]:
    """For each parameter that gets no gradient, or has whole rows that get none, a mask of those rows."""
    projections = {id(p) for role, group in body.roles.items() if role.startswith("qkv") for p in group if p.ndim == 2}
    largest = max((float(p.grad.abs().max()) for p in body.parameters if p.grad is not None and p.numel()), default=0)
    idle = {}
    for name, parameter in body.model.named_parameters():
        if parameter.grad is None:
            if parameter.is_floating_point():
                idle[name] = torch.tensor(True)
        elif id(parameter) in projections and (rows := parameter.grad.abs().amax(1) <= 1e-7 * largest).any():
            idle[name] = rows[:, None]
    return idle


def survey(build: Build, sizes: Sizes, seed: int) -> dict[str, Any]:
    """What the module is made of, and whether each part takes part."""
    body = Anatomy(build, sizes)
    model, x = body.model, sample_input(sizes, 5)
    body.randomise(seed, [])
    first = body.take_gradients(x)
    second = forward(model, x)

    registered = {id(parameter) for parameter in body.parameters}
    strays = {id(tensor) for tensor in body.layers.reached} - registered
    strays_again = {id(tensor) for tensor in find_layers(model, second, sizes["width"], []).reached} - registered

    idle = _idle_entries(body)
    parameters = dict(model.named_parameters())
    for name, rows in idle.items():
        parameters[name].detach().add_(noise_like(parameters[name]) * rows)
    nudged = forward(model, x) if idle else second

    tables = {id(table) for table in (*body.token_tables, *body.position_tables)}
    norms = [module for module in model.modules() if isinstance(module, nn.LayerNorm)]
    return {
        "linear layers": [(*stage.shape, stage.has_bias) for stage in body.layers.stages],
        "_unregistered": bool(strays),
        "_rebuilt": strays != strays_again,
        "_steady": torch.allclose(first, second, equal_nan=True),
        "_idle": list(idle),
        "_idle rows": sum(int(rows.sum()) for rows in idle.values() if rows.ndim),
        "_idle matter": not torch.allclose(nudged, second, atol=1e-3, equal_nan=True),
        "_plain norms": all(norm.bias is not None and norm.weight.ndim == 1 and norm.eps <= 1e-4 for norm in norms),
        "_foreign": [
            f"`{f'{path}.{name}'.lstrip('.')}` {tuple(parameter.shape)} in {type(module).__name__}"
            for path, module in model.named_modules()
            if not isinstance(module, (nn.Linear, nn.LayerNorm))
            for name, parameter in module.named_parameters(recurse=False)
            if id(parameter) not in tables
        ],
    }
