from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from gptkata.grader.engine.worker.anatomy import Anatomy, Sizes, forward

SAMPLE_SIZE = 2048


def tables(build: Callable[..., nn.Module], sizes: Sizes) -> dict[str, Any]:
    body = Anatomy(build, sizes)
    tokens = body.token_tables
    found = {
        "token tables": len(tokens),
        "position tables": len(body.position_tables),
        "embeddings": sum(isinstance(module, nn.Embedding) for module in body.model.modules()),
        "same memory": len({table.data_ptr() for table in tokens}) == 1,
        "same values": all(torch.equal(table.flatten(), tokens[0].flatten()) for table in tokens),
    }
    body.randomise(0, [])
    logits = forward(body.model, torch.ones(1, 3, dtype=torch.int64))
    return found | {"knows places": not torch.allclose(logits[:, 0], logits[:, 2], atol=1e-3)}


def as_built(build: Callable[..., nn.Module], sizes: Sizes, ids: torch.Tensor) -> dict[str, Any]:
    """A new model's logits, and a (role, size, sample of values) for each parameter."""
    body = Anatomy(build, sizes)
    with torch.no_grad():
        logits = forward(body.model, ids)
    groups = body.roles | {"position table": body.position_tables, "token table": body.token_tables[:1]}
    groups["head"] = body.token_tables[1:]
    placed = {id(parameter) for group in groups.values() for parameter in group}
    groups["other"] = [parameter for parameter in body.parameters if id(parameter) not in placed]
    parts = [(role, parameter.detach().flatten()) for role, group in groups.items() for parameter in group]
    return {
        "logits": logits,
        "parameters": [(role, len(values), _sample(values)) for role, values in parts if len(values)],
    }


def _sample(values: torch.Tensor) -> torch.Tensor:
    """Evenly spread, and repeated if there are too few."""
    return values[torch.linspace(0, len(values) - 1, SAMPLE_SIZE).long()]
