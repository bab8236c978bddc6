"""What one traced pass shows of a model's make-up."""

from typing import Any

import torch

from . import origins, parameters
from .building import Built
from .tracing import ACTIVATION, Crossing, Trace

_MOST_ATTENTIONS = 8


def _block_of(module: str) -> str:
    """`blocks.3.` for `blocks.3.attention.heads.0`, and empty for a module that is in no list."""
    parts = module.split(".")
    return next((".".join([*parts[: depth + 1], ""]) for depth, part in enumerate(parts[:-1]) if part.isdigit()), "")


def _path(crossings: tuple[Crossing, ...], trace: Trace) -> dict[str, Any]:
    """What lies on the most direct way from the tokens to the logits."""
    count = len(trace.attentions)
    last_block = _block_of(f"{trace.attentions[-1]['module']}.") if count else ""
    blocked = []
    for crossing in crossings:
        is_inside = 0 < crossing.attentions_before < count or last_block and crossing.module.startswith(last_block)
        if crossing.kind == "attention":
            blocked.append((crossing.module, crossing.place, "attention layer"))
        elif crossing.kind == "linear" and is_inside:
            blocked.append((crossing.module, crossing.place, "layer"))
    norms = [each.attentions_before for each in crossings if each.kind == "norm"]
    return {
        "blocked by": [each for each in blocked if each[2] != "layer"][:1] or blocked[:1],
        "norms between": any(0 < before < count for before in norms),
        "norms after": count in norms,
    }


def _added_along(trace: Trace, axis: int) -> Any:
    """The line at which something is added to the embeddings that varies along this axis of the ids."""
    for term, place in trace.added:
        for dimension in (0, 1):
            if term.size(dimension) == trace.ids.size(axis) and term.diff(dim=dimension).any():
                return place
    return None


def survey(built: Built, ids: torch.Tensor) -> dict[str, Any]:
    subject, places = built.subject, built.births.parameters
    start = torch.get_rng_state()
    with (
        torch.no_grad(),
        Trace(subject, built.program.outline, ids[:1] if subject.convention.unbatched else ids) as trace,
    ):
        scores = subject.logits_in(subject.call(trace.ids), *trace.ids.shape)
    flow = trace.flow_of(scores)
    distinct: dict[Any, dict[str, Any]] = {}
    for each in trace.attentions:
        distinct.setdefault((each["softmax at"], each["size"], each["factor"]), each)
    table = parameters.token_table_of(built, trace)
    head = next((each for each in trace.last_weights if each.ndim == 2), None)
    found = parameters.parts(built, trace)
    is_stream = scores.size(-1) == found["width"] != subject.table_rows
    return found | {
        "scores": scores.size(-1),
        "returns the stream": is_stream,
        "head is elsewhere": is_stream and parameters.applies_head_elsewhere(built),
        "tied": table is not None and head is not None and head.data_ptr() == table.data_ptr(),
        "head place": next((places[each] for each in (head, table) if each is not None and each in places), None),
        "bypassed": [
            place
            for depth, place in trace.joined.items()
            if flow and 0 in flow.carries and depth not in flow.carries | trace.attended
        ],
        "attentions": list(distinct.values())[:_MOST_ATTENTIONS],
        "path": _path(flow.path, trace) if flow else None,
        "lookups": [place for _, place in trace.lookups],
        "added along the batch": _added_along(trace, 0),
        "added by position": _added_along(trace, 1),
        "has an activation": any(
            ACTIVATION.search(each.name) or each.name in ("clamp", "clip", "maximum") for each in trace.operations
        ),
        "linear pairs": trace.linear_pairs,
        "operations": sorted({operation.name for operation in trace.operations}),
        "last softmax": next(
            (each.place for each in reversed(trace.operations) if each.name in ("softmax", "exp")), None
        ),
        "last activation": next((each.place for each in reversed(trace.operations) if "relu" in each.name), None),
        "classes": sorted({type(module).__name__ for module in subject.model.modules()}),
        "shared": list(parameters.sharing(built, trace)),
        "first nan": origins.first_nan(trace),
        "is random": not torch.equal(start, torch.get_rng_state()),
        "unbiased variance": trace.unbiased_variance,
    }
