"""The check of the file's own sampling loop."""

import torch

from gptkata.grader.engine.judge.audit.inquiry import Inquiry, Unchecked, check
from gptkata.grader.engine.judge.crashes import Crash
from gptkata.grader.engine.worker.audit import probes
from gptkata.grader.engine.worker.audit.generating import NEW_TOKENS

_LONGEST_PROMPT = 10_000


@check
def generate(inquiry: Inquiry) -> None:
    """generate goes on past the context"""
    own_context = inquiry.model["own context"]
    far_length = min(own_context or 1024, _LONGEST_PROMPT) + 5
    found = inquiry.ask(probes.generated, inquiry.seed, far_length)
    if not found:
        raise Unchecked("No method or function such as `generate` was found that takes a prompt.")
    name, limit, spot = found["name"], found["limit"], found["place"]
    within, past, far = found["within"], found["past"], found["far"]
    if len(within["shown"]) < 2:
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
