"""Checks of what each logit depends on: one token is changed, and the logits are compared."""

import re
from typing import Any

import torch

from gptkata.grader.engine.judge import properties
from gptkata.grader.engine.judge.audit.attention import mask_fault
from gptkata.grader.engine.judge.audit.inquiry import Crashed, Inquiry, Unchecked, check
from gptkata.grader.engine.judge.likeness import difference
from gptkata.grader.engine.judge.trial import TOLERANCE
from gptkata.grader.engine.worker.audit import probes

_POOLING = re.compile(r"norm|mean|var|std|sum")
_RESHAPING = re.compile(r"view|reshape|flatten")
_ROUNDING = TOLERANCE / 30  # what adding the same numbers in another order can change
_SCRAMBLING = ("heads-split-without-transpose", "heads-merged-without-transpose")


def _origin(inquiry: Inquiry, ids: torch.Tensor, other: torch.Tensor, axis: int, training: bool) -> dict[str, Any]:
    """The first operation at which the change spreads along `axis`, as far as that can be found."""
    try:
        origin = inquiry.ask(probes.origin, ids, other, axis, inquiry.seed, training) or {}
    except Crashed:
        origin = {}
    if re.search(r"(?i)capacity|expert.?choice", origin.get("source", "")):
        inquiry.note("expert-capacity", "Its experts have a capacity, so tokens compete for them across the batch.")
        raise Unchecked("Tokens compete for experts by design, which hides any other mixing.")
    return {"operation": "", "attention": None, "place": None, "module": ""} | origin


def _is_attending(origin: dict[str, Any]) -> bool:
    return bool(origin["attention"]) and bool(
        re.search(r"softmax|attention|exp$|mm|matmul|einsum", origin["operation"])
    )


def _leak_fault(origin: dict[str, Any]) -> str:
    if origin.get("reads the memory"):
        return "memory-not-masked"
    if _is_attending(origin):
        return mask_fault(origin["attention"]) or "future-leak"
    if _RESHAPING.search(origin["operation"]) and origin["module attends"]:
        return _SCRAMBLING[origin["has attended"]]
    return "norm-over-time" if _POOLING.search(origin["operation"]) and origin["in a norm"] else "future-leak"


def _report(inquiry: Inquiry, name: str, seen: str, origin: dict[str, Any], training: bool) -> None:
    mode = "In training mode, changing" if training else "Changing"
    where = f" It first gets in at `{origin['operation']}`." if origin["operation"] else ""
    inquiry.fault(name, f"{mode} {seen}{where}", origin["place"], origin["module"])


def _alone(inquiry: Inquiry, ids: torch.Tensor) -> torch.Tensor | None:
    """None for a shape that it does not take, which the check of shapes reports."""
    try:
        return inquiry.logits(ids)[0]
    except Crashed:
        return None


@check
def rows_apart(inquiry: Inquiry) -> None:
    """rows of a batch are independent"""
    ids = inquiry.new_ids()
    if len(ids) == 1 or inquiry.model["convention"]["unbatched"]:
        raise Unchecked("The model takes one row at a time.")
    ids[1] = ids[0]
    for training in (False, True):
        others = {row: inquiry.changed(ids, row) for row in (len(ids) - 1, 0)}
        before, *afters = inquiry.logits(ids, *others.values(), training=training)
        for (row, other), after in zip(others.items(), afters, strict=True):
            if properties.other_rows_move(before, after, row):
                origin = _origin(inquiry, ids, other, 0, training)
                name = "attends-across-batch" if _is_attending(origin) else "rows-mix"
                if _is_attending(origin) and not origin["attention"]["built_in"]:
                    name = "softmax-over-heads" if mask_fault(origin["attention"]) == "softmax-over-heads" else name
                name = "norm-over-time" if "batch_norm" in origin["operation"] else name
                return _report(
                    inquiry, name, f"row {row} of the batch moves the logits of another row.", origin, training
                )
    before, shifted = inquiry.logits(ids, ids.roll(1, 0))
    if difference(shifted.roll(-1, 0), before, 10 * TOLERANCE) and not inquiry.survey["is random"]:
        spot = inquiry.survey["added along the batch"]
        inquiry.fault(
            "positions-along-batch" if spot else "rows-mix", "A row's logits change with its place in the batch.", spot
        )
    elif not (inquiry.survey["is random"] or inquiry.mentions("capacity") or inquiry.found("fixed-batch")):
        if (alone := _alone(inquiry, ids[:1])) is not None and difference(alone, before[:1], 10 * TOLERANCE):
            inquiry.fault("depends-on-batch-size", f"A row gets other logits alone than in a batch of {len(ids)}.")


@check
def no_future(inquiry: Inquiry) -> None:
    """no position can see a later token"""
    if inquiry.model["convention"]["last_only"]:
        raise Unchecked("The model gives logits for the last position only, which has no future to see.")
    ids = inquiry.new_ids()
    length = ids.size(1)
    for training in (False, True):
        others = {at: inquiry.changed(ids, (slice(None), at)) for at in (length - 1, length // 2, 1) if at}
        before, *afters = inquiry.logits(ids, *others.values(), training=training)
        for (at, other), after in zip(others.items(), afters, strict=True):
            if (position := properties.leaks_to(before, after, at)) is not None:
                origin = _origin(inquiry, ids, other, 1, training)
                seen = f"the token at position {at} moves the logits at position {position}."
                return _report(inquiry, _leak_fault(origin), seen, origin, training)
    if inquiry.found("attends-across-batch"):
        first = next(iter(inquiry.survey["attentions"]), None)
        if not first or mask_fault(first) != "no-mask":
            raise Unchecked("Attention does not run along time yet.")
        return inquiry.fault(
            "no-mask",
            "This layer has no mask, so it will leak once it runs along time.",
            first["place"],
            first["module"],
        )
    [whole], start = inquiry.logits(ids), _alone(inquiry, ids[:, : length // 2 + 1])
    if start is None or inquiry.survey["is random"] or inquiry.found("positions-along-batch"):
        return
    is_scaled_by_length = any(round(each["factor"] ** -2) == length for each in inquiry.survey["attentions"])
    if difference(start, whole[:, : start.size(1)], 10 * TOLERANCE) and not is_scaled_by_length:
        if not inquiry.mentions("capacity"):
            inquiry.fault(
                "depends-on-length", f"The first {start.size(1)} tokens get other logits when they stand alone."
            )


@check
def uses_the_past(inquiry: Inquiry) -> None:
    """earlier tokens affect the prediction"""
    ids = inquiry.new_ids()
    before, after = inquiry.logits(ids, inquiry.changed(ids, (slice(None), slice(-1))))
    if difference(after[:, -1], before[:, -1], _ROUNDING):
        return
    if inquiry.found("attends-across-batch", "looks-forward", "mask-inverted"):
        return inquiry.follows_from_above()
    name, spot, module = "ignores-earlier-tokens", None, ""
    for attention in inquiry.survey["attentions"][:1]:
        spot, module, weights = attention["softmax at"], attention["module"], attention.get("weights")
        if weights is not None and weights.size(-1) != ids.size(1):
            name = "attends-across-heads"
        elif mask_fault(attention) == "attends-only-to-self":
            name = "attends-only-to-self"
    inquiry.fault(name, "Changing every earlier token leaves the last position's logits as they were.", spot, module)


def _same_at_the_end(one: torch.Tensor, other: torch.Tensor, length: int) -> bool:
    axes = [axis for axis, size in enumerate(one.shape) if size == length]
    return any(not difference(one.select(axis, -1), other.select(axis, -1), _ROUNDING) for axis in axes)


@check
def uses_order(inquiry: Inquiry) -> None:
    """the model is told the tokens' positions"""
    # A causal stack can work out some order by itself, so it is the first attention layer that is looked at.
    length = inquiry.model["shape"][1]
    if inquiry.status_of("uses-the-past") != "pass" or length < 4:
        raise Unchecked("It was not seen to use earlier tokens at all.")
    ids = inquiry.new_ids()
    ids[:, -2] = inquiry.changed(ids, (slice(None), 0))[:, 0]  # so that the reversal changes something
    swapped = torch.cat([ids[:, :-1].flip(1), ids[:, -1:]], 1)
    before, after, level = inquiry.logits(ids, swapped, ids[:, :1].repeat(1, length))
    if difference(level, level[:, :1].expand_as(level), 10 * TOLERANCE):
        if inquiry.status_of("no-future") == "fail" and not inquiry.survey["added by position"]:
            raise Unchecked("The leak above tells positions apart by itself.")
        return
    one, other = inquiry.ask(probes.first_attention, [ids, swapped], inquiry.seed)
    if one is None:
        one, other = before, after
    if not _same_at_the_end(one, other, length):
        inquiry.note("relative-positions", "Positions enter inside attention, as with RoPE or ALiBi.")
        return
    if inquiry.found("positions-along-batch"):
        return inquiry.follows_from_above()
    if inquiry.mentions(r"\bnope\b|_nope|nope_|no.?position"):
        raise Unchecked("Its first attention layer has no position signal, and the code says that this is on purpose.")
    seen = "The first attention layer gives the same result when the earlier tokens are put in reverse order."
    if len(lookups := inquiry.survey["lookups"]) > 1:
        inquiry.fault("positions-by-token-id", f"{seen} The ids index {len(lookups)} tables.", lookups[-1])
    else:
        inquiry.fault("no-positions", seen, lookups[0] if lookups else None)
