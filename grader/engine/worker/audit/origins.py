"""Finds the first operation at which a change spreads to where it should not."""

import re
from typing import Any

import torch

from .tracing import ModuleCall, Operation, Trace


def _spreads(one: torch.Tensor, other: torch.Tensor, shape: tuple[int, int], axis: int, allowed: slice) -> bool:
    """Whether these differ outside the `allowed` part of each axis that has the size of the input's `axis`."""
    if one.shape != other.shape or not one.is_floating_point() or one.numel() < 2:
        return False
    one, other = one.nan_to_num(0, 0, 0).clamp(-1e3, 1e3), other.nan_to_num(0, 0, 0).clamp(-1e3, 1e3)
    changed = (one - other).abs() > 1e-5 * one.abs().mean().clamp(max=1)
    if shape[axis] not in changed.shape and shape[0] * shape[1] in changed.shape:
        changed = changed.unflatten(changed.shape.index(shape[0] * shape[1]), shape)
    for dimension, size in enumerate(changed.shape):
        if size == shape[axis]:
            changed.movedim(dimension, 0)[allowed] = False
    return bool(changed.any())


def _described(trace: Trace, call: ModuleCall, operation: Operation | None) -> dict[str, Any]:
    found: dict[str, Any] = {"module": call.name, "place": call.place}
    found["source"] = trace.outline.source_of(type(call.module).__name__)
    if operation:
        found |= {"operation": operation.name, "place": operation.place, "attention": operation.attention}
        found["reads the memory"] = any(
            isinstance(each, torch.nn.TransformerDecoderLayer) and each.multihead_attn is call.module
            for each in trace.names
        )
        names = [each.name for each in trace.operations[call.start : call.end] if each.module == operation.module]
        found["in a norm"] = bool(
            re.search(r"(?i)norm|\b(var|std|r?sqrt)\b", " ".join([type(call.module).__name__, *names]))
        )
        found["module attends"] = call.attentions_after > call.attentions_before
        found["has attended"] = any(each is operation.attention for each in trace.attentions[call.attentions_before :])
    return found


def first_spread(one: Trace, other: Trace, axis: int) -> dict[str, Any] | None:
    """The innermost module whose input is clean and whose output is not, and the operation in it."""
    shape = (one.ids.size(0), one.ids.size(1))
    at = int((one.ids != other.ids).nonzero()[0, axis])
    allowed = slice(at, None if axis else at + 1)  # later positions may change, and no other row

    def spreads(ours: list[torch.Tensor], theirs: list[torch.Tensor]) -> bool:
        return any(_spreads(a, b, shape, axis, allowed) for a, b in zip(ours, theirs, strict=False))

    twins: dict[torch.nn.Module, list[ModuleCall]] = {}
    for call in other.calls:
        twins.setdefault(call.module, []).append(call)
    cleared: set[int] = set()  # operations inside modules whose output is clean
    for call in one.calls:
        if not twins.get(call.module):
            continue
        twin = twins[call.module].pop(0)
        if not spreads(call.outputs, twin.outputs):
            cleared.update(range(call.start, call.end))
        elif not spreads(call.inputs, twin.inputs):
            pairs = zip(range(call.start, call.end), other.operations[twin.start : twin.end], strict=False)
            culprits = (
                one.operations[index]
                for index, theirs in pairs
                if index not in cleared and spreads([one.operations[index].output], [theirs.output])
            )
            return _described(one, call, next(culprits, None))
    return None


def first_nan(trace: Trace) -> dict[str, Any] | None:
    for index, operation in enumerate(trace.operations):
        if operation.output.isnan().any():
            return next(
                (_described(trace, call, operation) for call in trace.calls if call.start <= index < call.end), None
            )
    return None
