"""Checks of what comes out of the model."""

import math

import torch
from torch.nn import functional as F

from gptkata.grader.engine.judge.audit.attention import mask_fault
from gptkata.grader.engine.judge.audit.inquiry import Crashed, Inquiry, Unchecked, check
from gptkata.grader.engine.judge.likeness import difference
from gptkata.grader.engine.judge.trial import TOLERANCE
from gptkata.grader.engine.worker.audit import probes

SPECIAL_TOKENS = 4  # that a token table may have beyond what the head predicts


def require_head(inquiry: Inquiry) -> None:
    if inquiry.survey["returns the stream"]:
        raise Unchecked("Its forward applies no head, so it gives no logits.")


def are_probabilities(scores: torch.Tensor) -> bool:
    return bool((scores >= 0).all()) and not difference(scores.sum(-1), torch.ones(scores.shape[:2]), TOLERANCE)


def _takes(inquiry: Inquiry, batch: int, length: int, otherwise: str) -> bool:
    try:
        inquiry.ask(probes.logits, [inquiry.new_ids(batch, length)], inquiry.seed, False)
    except Crashed as crashed:
        if crashed.crash.error.startswith("NotALanguageModel"):
            inquiry.fault(otherwise, crashed.crash.error.partition(": ")[2])
        else:
            inquiry.crash_fault(crashed.crash, f"on ids of shape {(batch, length)}", otherwise)
        return False
    return True


@check
def shapes(inquiry: Inquiry) -> None:
    """logits are (B, T, V), also at B = 1, T = 1 and short T"""
    (batch, length), rows, survey = inquiry.model["shape"], inquiry.model["table rows"], inquiry.survey
    inquiry.current.measured = f"V = {survey['scores']}"
    any_batch = all(_takes(inquiry, size, length, "fixed-batch") for size in (1, 2))
    any_length = all(_takes(inquiry, batch, size, "fixed-length") for size in (min(4, length), 1))
    if any_batch and any_length:
        _takes(inquiry, 1, 1, "crashes")
    if survey["returns the stream"] and (survey["head is elsewhere"] or not inquiry.model["is trained here"]):
        raise Unchecked("Its forward applies no head. It returns the stream, and leaves the logits to its caller.")
    if survey["returns the stream"]:
        inquiry.fault("no-head", f"It returns {survey['scores']} numbers for each position, and V is {rows}.")
    elif survey["scores"] < rows - SPECIAL_TOKENS:
        if (
            inquiry.model["changes"]
            or inquiry.model["guesses"]
            or inquiry.mentions(r"classes|labels|out(put)?_(size|dim)")
        ):
            raise Unchecked(
                f"It returns {survey['scores']} scores for each position, which may not be meant for tokens."
            )
        seen = f"It returns {survey['scores']} scores for each position, and the token table has {rows} rows."
        inquiry.fault("head-size", seen, survey["head place"])


@check
def finite(inquiry: Inquiry) -> None:
    """the logits are finite"""
    if (spot := inquiry.model["never initialised"]) and not inquiry.model["initialises elsewhere"]:
        return inquiry.fault("never-initialised", "Nothing in the file gives these weights a value.", spot)
    if not inquiry.as_built.isnan().any():
        return
    origin = inquiry.survey["first nan"] or {}
    named = mask_fault(origin["attention"]) if "softmax" in origin.get("operation", "") and origin["attention"] else ""
    seen = "The new model's logits hold NaN" + (
        f", which first comes out of `{origin['operation']}`." if origin else "."
    )
    inquiry.fault(named or "not-finite", seen, origin.get("place"), origin.get("module", ""))


def _loss_allows_for_them(inquiry: Inquiry) -> bool:
    if not inquiry.model["takes targets"]:
        return bool(inquiry.model["takes the log"] and not inquiry.model["is trained here"])
    targets = inquiry.new_ids() % inquiry.survey["scores"]
    found = inquiry.ask(probes.own_loss, inquiry.new_ids(), targets, inquiry.seed)
    expected = float(F.nll_loss(found["logits"].log().mT, targets))
    return any(math.isclose(loss, expected, rel_tol=1e-5) for loss in found["losses"])


@check
def raw_logits(inquiry: Inquiry) -> None:
    """it returns logits, not probabilities"""
    require_head(inquiry)
    [scores] = inquiry.logits(inquiry.new_ids())
    spot = inquiry.survey["last softmax"]
    if are_probabilities(scores.exp()):
        inquiry.note("log-probabilities", "It returns log-probabilities, which cross-entropy treats like logits.")
    elif are_probabilities(scores) and _loss_allows_for_them(inquiry):
        inquiry.note("probabilities", "It returns probabilities, and its loss allows for that.")
    elif are_probabilities(scores):
        inquiry.fault("returns-probabilities", "Each position's outputs are positive and sum to one.", spot)
    elif len(scores) > 1 and any(are_probabilities(scores.transpose(axis, -1)) for axis in (0, 1)):
        inquiry.fault("returns-probabilities", "The outputs sum to one, and along another axis than V.", spot)
    elif (scores >= 0).all() and 0.2 < (zeros := float((scores == 0).float().mean())) < 0.8:
        seen = f"None of the logits is negative, and {zeros:.0%} of them are exactly zero."
        inquiry.fault("logits-clipped", seen, inquiry.survey["last activation"])


@check
def repeatable(inquiry: Inquiry) -> None:
    """the same input gives the same output twice in eval mode"""
    found = inquiry.ask(probes.repeated, inquiry.new_ids(), inquiry.seed)
    first, second, reseeded = found["logits"]
    if not first.isfinite().all():
        raise Unchecked("The logits are not finite.")
    if not difference(second, first, TOLERANCE / 10):
        return
    seen = f"Two runs in eval mode differ by {float((second - first).abs().max()):.2g}."
    if inquiry.found("layer-built-in-forward"):
        inquiry.follows_from_above()
    elif difference(reseeded, first, TOLERANCE / 10):
        inquiry.fault("keeps-state", seen, found["place"])
    elif any(word in (found["operation"] or "") for word in ("dropout", "attention")):
        inquiry.fault("dropout-in-eval", seen, found["place"])
    elif inquiry.mentions("nois|gumbel|variational|reparam"):
        inquiry.note("noisy", "It adds noise on purpose, and does so in eval mode too.")
        raise Unchecked("It adds noise on purpose.")
    else:
        inquiry.fault("random-in-eval", seen, found["place"])
