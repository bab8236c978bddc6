from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from gptkata.grader.engine.worker.anatomy import forward
from gptkata.grader.engine.worker.calls import BadAnswer
from gptkata.grader.engine.worker.probes import kind_of


def _model(load: Callable[..., Any], gpt: type[nn.Module], tensors: dict[str, torch.Tensor], heads: int) -> nn.Module:
    model = load(tensors, heads)
    if not isinstance(model, gpt):
        raise BadAnswer(f"load_gpt2 returned {kind_of(model)}, where the GPT of step 5 was expected.")
    model.eval()
    return model


def logits(
    load: Callable[..., Any], gpt: type[nn.Module], tensors: dict[str, torch.Tensor], heads: int, ids: torch.Tensor
) -> dict[str, torch.Tensor]:
    model = _model(load, gpt, tensors, heads)
    with torch.no_grad():
        return {"logit": forward(model, ids)}


def logits_after_another_load(
    load: Callable[..., Any], gpt: type[nn.Module], tensors: dict[str, torch.Tensor], heads: int, ids: torch.Tensor
) -> dict[str, torch.Tensor]:
    other = {name: -tensor for name, tensor in tensors.items()}
    return logits(lambda *first: [load(*first), load(other, heads)][0], gpt, tensors, heads, ids)


def values(load: Callable[..., Any], gpt: type[nn.Module], tensors: dict[str, torch.Tensor], heads: int) -> list[float]:
    """The loaded model's parameters end to end, in whatever order it keeps them."""
    return [x for parameter in _model(load, gpt, tensors, heads).parameters() for x in parameter.flatten().tolist()]
