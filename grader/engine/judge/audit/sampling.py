"""The check of the file's own sampling loop."""

import math
from typing import Any

import torch

from gptkata.grader.engine.judge.audit.inquiry import Inquiry, Unchecked, check
from gptkata.grader.engine.judge.crashes import Crash
from gptkata.grader.engine.judge.likeness import difference
from gptkata.grader.engine.worker.audit import probes
from gptkata.grader.engine.worker.audit.generating import NEW_TOKENS

_LONGEST_PROMPT = 10_000
_CACHE_TOLERANCE = 0.03  # a cache may be quantised


def _choice_fault(steered: dict[str, Any]) -> tuple[str, str] | None:
    """The model's logits were overwritten so that each position is certain of one token."""
    steps = steered["steps"]
    if len(steps) > 1 and all(step["picked"] == step["decoy"] != step["favourite"] for step in steps):
        return "wrong-position-sampled", "takes the token that an earlier position predicts."
    for chances in steered["chances"]:
        if chances.size(-1) > 1 and (chances == 1).all():
            return "probabilities-over-batch", "gives every token a chance of one when there is one row."
        if chances.min() > 0 and math.isclose(chances.max() / chances.min(), math.e, rel_tol=1e-4):
            return "sampled-after-second-softmax", f"gives a token that is certain a chance of {chances.max():.0%}."
    return None


def _step_fault(inquiry: Inquiry, steered: dict[str, Any]) -> tuple[str, str] | None:
    """A causal model must give the same logits step by step as in one pass."""
    steps = steered["steps"]
    if inquiry.status_of("no-future") != "pass" or inquiry.found("scale-by-length") or inquiry.survey["is random"]:
        return None
    agree = [not difference(step["logits"], step["whole"], _CACHE_TOLERANCE) for step in steps]
    if not steps or not agree[0] or any(step["picked"] != step["favourite"] for step in steps):
        return None
    if not all(agree):
        return "steps-disagree", f"gets other logits at step {agree.index(False) + 1} than one pass over that text."
    if len(steps) == 1 and steered["error"] and steered["error"]["text"] == "index out of range in self":
        return "steps-disagree", "asks for a position outside the table at its second step."
    return None


@check
def generate(inquiry: Inquiry) -> None:
    """generate goes on past the context"""
    own_context = inquiry.model["own context"]
    far_length = min(own_context or 1024, _LONGEST_PROMPT) + 5
    found = inquiry.ask(probes.generated, inquiry.seed, far_length, inquiry.survey["scores"])
    if not found:
        raise Unchecked("No method or function such as `generate` was found that takes a prompt.")
    name, limit, spot = found["name"], found["limit"], found["place"]
    within, past, far = found["within"], found["past"], found["far"]
    if fault := _choice_fault(found["steered"]) or _step_fault(inquiry, found["steered"]):
        return inquiry.fault(fault[0], f"`{name}` {fault[1]}", spot)
    if len(within["shown"]) < 2:
        if (
            within["shown"]
            and within["error"]
            and within["error"]["type"] == "UnboundLocalError"
            and found["understood"]
        ):
            return inquiry.crash_fault(Crash.from_exception(within["error"]), "with its default options", "crashes")
        if len(past["shown"]) > 1 and inquiry.found("fixed-length"):
            within = past
        else:
            why = f" ({Crash.from_exception(within['error']).error})" if within["error"] else ""
            raise Unchecked(f"`{name}` could not be run on a short prompt{why}.")
    inquiry.current.measured = f"context {limit}" if limit else "the model takes any length"
    is_cropped = bool(far["shown"]) and far["shown"][0].numel() < far_length
    if past["error"] and len(past["shown"]) < NEW_TOKENS:  # a later error is in turning the ids into text
        crash = Crash.from_exception(past["error"])
        if not limit or past["error"]["type"] == "TypeError" or all(each.numel() <= limit for each in past["shown"]):
            raise Unchecked(f"`{name}` stops at the end of the context ({crash.error}).")
        if is_cropped and far["shown"][0].numel() != limit + 1:
            raise Unchecked(f"`{name}` crops to a size of its own, which the audited model does not have.")
        seen = f"With a context of {limit}, `{name}` gives the model {past['shown'][-1].numel()} tokens: {crash.cause}"
        inquiry.fault("crop-wrong-size" if is_cropped else "context-not-cropped", seen, spot)
    elif len(past["shown"]) > 2 and all(torch.equal(each, past["shown"][0]) for each in past["shown"]):
        grows = not torch.equal(within["shown"][0], within["shown"][-1])
        seen = f"`{name}` gives the model the same tokens at every step."
        inquiry.fault("crop-keeps-start" if grows else "prompt-never-grows", seen, spot)
    elif len(past["shown"]) < 2:
        raise Unchecked(f"`{name}` stopped before it passed the context.")
