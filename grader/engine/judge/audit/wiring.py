"""Checks of how the layers are joined up."""

import re
from typing import Any

from gptkata.grader.engine.judge.audit.inquiry import Crashed, Inquiry, Unchecked, check
from gptkata.grader.engine.worker.audit import probes

_ON_PURPOSE = re.compile(
    r"(?i)shar\w+[ _](layer|block|across)|(layer|block)s?[ _-]shar|universal|albert|looped|recurr|recurs|_loops"
)


def _is_output_projection(inquiry: Inquiry, idle: dict[str, Any]) -> bool:
    """Every way of computing attention needs it, unless there is a switch for it alone."""
    is_named_so = re.search(r"(?i)\.(w_?o|o|out|(c_|o_|out_)?proj)$", idle["name"])
    has_switch = inquiry.mentions(r"\bif (not )?[\w.]*(proj|(?<!drop)out|\b(w_?)?o\b)")
    return bool(idle["beside attention"] and is_named_so and not has_switch)


def _idle(inquiry: Inquiry, idle: dict[str, Any]) -> None:
    name, spot = idle["name"], idle["place"]
    if idle["is routing"]:
        inquiry.note("idle-routing", f"`{name}` got no gradient from this batch, as can happen with routed experts.")
    elif idle["matters"]:
        inquiry.fault("gradient-cut", f"`{name}` changes the logits but gets no gradient.", spot, name)
    elif idle["has another use"] and not idle["ran"] and not _is_output_projection(inquiry, idle):
        inquiry.note("optional-layer", f"`{name}` takes no part here, but other code can use it.")
    elif inquiry.found("no-positions") and re.search(r"(?i)pos|wpe", name):
        inquiry.follows_from_above()
    else:
        is_projection = re.search(r"(?i)(^|[._])w?_?(q|k|v|query|queries|keys?|values?)(_\w+)?$", name)
        seen = f"`{name}` runs, but its result never reaches the logits." if idle["ran"] else f"`{name}` is never used."
        inquiry.fault("projection-reused" if is_projection and not idle["ran"] else "unused-layer", seen, spot, name)


@check
def all_learn(inquiry: Inquiry) -> None:
    """every parameter is registered and gets a gradient"""
    inquiry.logits(inquiry.new_ids())
    try:
        found = inquiry.ask(probes.gradients, inquiry.new_ids(), inquiry.seed)
    except Crashed as crashed:
        if "modified by an inplace operation" not in crashed.crash.error:
            raise
        return inquiry.fault(
            "in-place-on-the-graph", f"The backward pass crashes: {crashed.crash.cause.partition('Hint')[0]}"
        )
    if not found["tracked"]:
        raise Unchecked("Its forward runs with gradients off, as a model that is meant only for inference does.")
    for spot in found["rebuilt"]:
        inquiry.fault("layer-built-in-forward", "It uses different weights in each forward pass.", spot)
    for spot in found["unregistered"][:1]:
        inquiry.fault(
            "unregistered-layers", "Weights made here shape the logits but are not among its parameters().", spot
        )
    for idle in found["idle"]:
        _idle(inquiry, idle)
    for name, spot, matters in found["idle thirds"]:
        inquiry.fault(
            "gradient-cut" if matters else "projection-reused", f"A third of `{name}` gets no gradient.", spot
        )
    if found["side only"]:
        inquiry.note("side-output", f"`{found['side only'][0]}` learns from another output or loss than the logits.")
    if found["frozen"]:
        inquiry.note("frozen", f"`{found['frozen'][0]}` is frozen.")


@check
def none_shared(inquiry: Inquiry) -> None:
    """no layer is shared by accident"""
    for shared in inquiry.survey["shared"]:
        name = shared["name"]
        if "share" in name.lower() or _ON_PURPOSE.search(shared["source"]):
            inquiry.note(
                "shared-layers", f"`{name}` serves in several places, and the code says that this is on purpose."
            )
            continue
        if shared["attends"]:
            fault = "head-repeated" if shared["same input"] else "block-repeated"
        else:
            fault = "shared-norm" if "Norm" in shared["class"] else "layer-shared"
        inquiry.fault(fault, f"`{name}` runs {shared['times']} times in one pass.", shared["place"], name)


@check
def residual(inquiry: Inquiry) -> None:
    """a residual path runs from the embedding to the head"""
    survey = inquiry.survey
    if not survey["attentions"] or survey["path"] is None:
        raise Unchecked("No attention layer was seen for the path to go around.")
    for module, spot, what in survey["path"]["blocked by"]:
        inquiry.fault(
            "no-residual", f"Every path from the tokens to the logits goes through this {what}.", spot, module
        )
    for spot in survey["bypassed"] if not inquiry.found("unused-layer") else []:
        inquiry.fault("stale-residual", "The sum on this line reaches the logits only through an activation.", spot)
    if inquiry.current.faults:
        return
    if survey["path"]["norms between"]:
        inquiry.note(
            "post-norm", "The skip path goes through norms, as in post-norm. GPT-2 norms only what a sublayer reads."
        )
    elif not survey["path"]["norms after"] and "norms" in survey["counts"]:
        inquiry.note("no-final-norm", "There is no norm between the last block and the head.")


@check
def feed_forward(inquiry: Inquiry) -> None:
    """the feed-forward layer has an activation"""
    for spot in inquiry.survey["linear pairs"]:
        inquiry.fault("no-activation", "This layer reads the wide layer's output as it is.", spot)
    if not inquiry.survey["has an activation"]:
        raise Unchecked("No feed-forward layer with a known activation was seen.")
