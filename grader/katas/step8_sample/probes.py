from collections.abc import Callable
from typing import Any

import torch

from gptkata.grader.engine.worker.probes import Lookup, tensor_from


def continued(generate: Callable[..., Any], table: torch.Tensor, ids: torch.Tensor, *options: Any) -> Any:
    """The model's choice depends on every id it is shown so far, on where each stands, and on its mode."""
    model = Lookup(table, lambda ids: ((ids + 1) * torch.arange(1, ids.size(1) + 1)).cumsum(1))
    return generate(model, ids, *options)


def sampled(generate: Callable[..., Any], table: torch.Tensor, ids: torch.Tensor, calls: int, *options: Any) -> Any:
    """The model's logits depend on the last id alone."""
    model = Lookup(table, lambda ids: ids)
    return torch.stack([tensor_from(generate(model, ids.clone(), *options), "generate") for _ in range(calls)])
