"""What the traced operations of an attention layer say about its mask, its softmax and its scale."""

import math
import re
from typing import Any

import torch

from gptkata.grader.engine.judge.audit.inquiry import Inquiry, Unchecked, check
from gptkata.grader.engine.judge.properties import as_root
from gptkata.grader.results import Picture

Attention = dict[str, Any]  # see worker/audit/tracing.py
_LARGEST_PICTURE = 12


def _is_one(totals: torch.Tensor) -> bool:
    return bool(((totals - 1).abs() < 1e-3).all())


def _is_square(tensor: torch.Tensor | None) -> bool:
    return tensor is not None and tensor.ndim > 1 and tensor.size(-1) == tensor.size(-2) > 1


def axis_fault(attention: Attention) -> str:
    """Empty unless the softmax ran along another axis than the one that the values are averaged over."""
    if "totals" not in attention or _is_one(attention["totals"]) or attention["axis"] is None:
        return ""
    weights, axis = attention["weights"], attention["axis"]
    if axis == -1:
        used = attention["used"]
        return (
            "weights-transposed"
            if _is_square(used) and used.shape == weights.shape and torch.equal(used, weights.mT)
            else ""
        )
    if not _is_square(weights):
        return ""
    return "softmax-over-queries" if axis == -2 else "softmax-over-heads"


def _pattern_fault(visible: torch.Tensor) -> str:
    """From which keys each query sees, (T, T)."""
    past, own, future = visible.tril(-1).any(), visible.diagonal().any(), visible.triu(1).any()
    if not past:
        return "looks-forward" if own and future else "mask-inverted" if future else "attends-only-to-self"
    if not future:
        return "" if own else "cannot-see-self"
    return "no-mask" if visible.triu(2).any() else "peeks-one-ahead"


def _built_in_mask_fault(attention: Attention) -> str:
    mask = attention["mask"]
    if mask is None or not _is_square(mask):
        return "" if attention["is causal"] else "no-mask"
    mask = mask.reshape(-1, *mask.shape[-2:])[0]
    if mask.dtype == torch.bool:
        return _pattern_fault(~mask if "Multihead" in attention["built_in"] else mask)
    return "mask-added-to-scores" if set(mask.unique().tolist()) == {0, 1} else _pattern_fault(mask > -100)


def mask_fault(attention: Attention) -> str:
    """Why this layer is not causal, or empty if that can't be told."""
    if attention["built_in"]:
        return _built_in_mask_fault(attention)
    scores = attention["scores"]
    if named := axis_fault(attention):
        return named
    if not _is_square(scores):
        return ""
    future = torch.ones(scores.shape[-2:], dtype=torch.bool).triu(1)
    if scores.isposinf().any() or (scores[..., future] > 1e3).all():
        return "fills-with-plus-infinity"
    named = _pattern_fault((scores > -100).reshape(-1, *future.shape).any(0))
    if named != "no-mask":
        return named
    if _is_square(attention.get("used")) and not attention["used"].triu(1).any():
        return "mask-after-softmax"
    if (scores[..., future].abs() < 1e-6).all():
        return "hidden-scores-zeroed"
    if scores.shape != attention["raw"].shape:
        return named
    added = scores - attention["raw"] * attention["factor"]
    if added.abs().max() < 1e-3:
        return named
    if len(added.round(decimals=2).abs().unique()) == 2:
        return "mask-added-to-scores"
    return "fill-too-small" if len(scores[..., future].unique()) == 1 else named


def _traced(inquiry: Inquiry) -> list[Attention]:
    attentions: list[Attention] = inquiry.survey["attentions"]
    if not attentions:
        raise Unchecked("No softmax over products of queries and keys was seen.")
    return attentions


@check
def softmax_axis(inquiry: Inquiry) -> None:
    """each query's attention weights sum to one over the keys"""
    for attention in _traced(inquiry):
        if attention["built_in"]:
            continue
        weights, where = attention["weights"], (attention["softmax at"], attention["module"])
        if not inquiry.current.pictures and _is_square(weights) and weights.size(-1) <= _LARGEST_PICTURE:
            grid = weights.reshape(-1, *weights.shape[-2:])[0].tolist()
            inquiry.current.pictures.append(
                Picture("grids", "Attention weights, with random parameters", {"first head": grid})
            )
        totals = attention.get("totals")
        named = axis_fault(attention)
        if inquiry.found(named, "mask-after-softmax"):
            inquiry.follows_from_above()
        elif named:
            inquiry.fault(named, "The weights that average one query's values do not sum to one.", *where)
        elif totals is not None and _is_one(totals * math.sqrt(attention["size"])):
            inquiry.fault("scale-after-softmax", f"Each query's weights sum to {float(totals.mean()):.3g}.", *where)
        elif totals is None and (spot := attention.get("scores used at")):
            seen = "A softmax is taken, but it is the scores from before it that meet the values."
            inquiry.fault("no-softmax", seen, spot, attention["module"])
        elif totals is None or not _is_one(totals):
            raise Unchecked("The weights are not a plain softmax by the time that they meet the values.")


def _scale_fault(divisor: float, attention: Attention, width: int, length: int) -> str:
    size = attention["size"]
    causes: dict[str, list[float]] = {
        "no-scale": [1],
        "scale-by-width": [math.sqrt(width), math.sqrt(attention["reads"])],
        "scale-without-root": [size, width, size / 2, size**2],
        "scale-inverted": [size**-0.5, width**-0.5, 1 / size],
        "scale-by-length": [math.sqrt(length)],
        "scale-by-heads": [math.sqrt(width / size)],
        "scale-rounded": [math.isqrt(size)],
    }
    fitting = (name for name, values in causes.items() if any(math.isclose(divisor, v, rel_tol=1e-3) for v in values))
    return next(fitting, "wrong-scale")


@check
def scale(inquiry: Inquiry) -> None:
    """scores are divided by the root of the head size"""
    for index, attention in enumerate(_traced(inquiry)):
        divisor, size = 1 / attention["factor"], attention["size"]
        if not index:
            inquiry.current.measured = f"divided by {as_root(divisor)}"
        if math.isclose(divisor, math.sqrt(size), rel_tol=1e-3):
            continue
        if inquiry.found("scale-after-softmax"):
            return inquiry.follows_from_above()
        if not attention["sure"]:
            raise Unchecked("The queries, keys or scores are normalised or rescaled in a way that can't be followed.")
        if inquiry.mentions(r"\bmu_?p\b|_mup|mup_|µp|μp|inverse_layer|yarn|query_pre_attn"):
            raise Unchecked(f"The scores are divided by {as_root(divisor)}, and the code says that this is on purpose.")
        for name in inquiry.model["blind guesses"]:
            if re.search(r"(?i)scal|att|qk|softmax", name):
                raise Unchecked(f"That may depend on `{name}`, which the file leaves open. Give it with --build.")
        named = _scale_fault(divisor, attention, inquiry.survey["width"] or size, inquiry.model["shape"][1])
        if named == "wrong-scale" and not inquiry.model["width is sure"]:
            raise Unchecked(f"The divisor is {as_root(divisor)}, which may suit sizes that the file does not give.")
        how = "not scaled" if named == "no-scale" else f"divided by {as_root(divisor)}"
        inquiry.fault(
            named, f"The head size is {size}, and the scores are {how}.", attention["scaled at"], attention["module"]
        )
