"""Finds a module's layers by following its gradient graph, so that names and creation order don't matter."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import nn

_PRODUCTS = ("Addmm", "Mm", "Bmm", "Baddbmm", "Mv", "Addmv", "Dot", "Mul", "Linear", "NativeLayerNorm")


@dataclass
class Stage:
    """Linear layers that work side by side, and so act as one layer with their rows stacked."""

    layers: list[nn.Linear]

    @property
    def shape(self) -> tuple[int, int]:
        """(inputs, outputs)"""
        return self.layers[0].weight.size(1), sum(layer.weight.size(0) for layer in self.layers)

    @property
    def has_bias(self) -> bool:
        return all(layer.bias is not None for layer in self.layers)


@dataclass
class Layers:
    """What reaches a module's output, in the order in which it does."""

    stages: list[Stage] = field(default_factory=list)
    norms: list[nn.LayerNorm] = field(default_factory=list)
    reached: list[torch.Tensor] = field(default_factory=list)  # every tensor that would get a gradient


def graph_in_order(output: torch.Tensor) -> tuple[list[Any], list[Any]]:
    """The graph's leaves, and its operations from first to last."""
    seen: set[Any] = {output.grad_fn} - {None}
    pending = list(seen)
    while pending:
        for node, _ in pending.pop().next_functions:
            if node is not None and node not in seen:
                seen.add(node)
                pending.append(node)
    leaves = [node for node in seen if hasattr(node, "variable")]
    return leaves, sorted(seen.difference(leaves), key=lambda node: node._sequence_nr())


def find_layers(model: nn.Module, output: torch.Tensor, width: int, skip: list[nn.Parameter]) -> Layers:
    """`skip` holds weights that are tables, whichever layer owns them."""
    by_weight = {
        id(module.weight): module
        for module in model.modules()
        if isinstance(module, (nn.Linear, nn.LayerNorm)) and all(module.weight is not table for table in skip)
    }
    bit_of = {weight: 1 << place for place, weight in enumerate(by_weight)}
    leaves, operations = graph_in_order(output)
    found = Layers(reached=[leaf.variable for leaf in leaves])

    # For each node, a bit for every layer whose weight feeds it. A layer is used where its weight first multiplies.
    feeds = {leaf: bit_of.get(id(leaf.variable), 0) for leaf in leaves}
    used = open_stage = 0
    for node in operations:
        feeds[node] = 0
        for parent, _ in node.next_functions:
            feeds[node] |= feeds.get(parent, 0)
        new = feeds[node] & ~used
        if not new or not node.name().startswith(_PRODUCTS):
            continue
        used |= new
        for weight, layer in by_weight.items():
            if not new & bit_of[weight]:
                continue
            if isinstance(layer, nn.LayerNorm):
                found.norms.append(layer)
                continue
            stands_alone = 4 * width in layer.weight.shape
            follows = feeds[node] & ~new & open_stage
            if stands_alone or follows or not open_stage or layer.weight.size(1) != found.stages[-1].shape[0]:
                found.stages.append(Stage([]))
                open_stage = 0
            found.stages[-1].layers.append(layer)
            open_stage = 0 if stands_alone else open_stage | bit_of[weight]
    return found
