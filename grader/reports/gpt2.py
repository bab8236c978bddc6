"""The terminal's view of `gpt2`."""

from gptkata.grader.reports.terminal import mark, style, wrap
from gptkata.grader.reports.training import render_owners
from gptkata.grader.results.gpt2 import Comparison

_CAUSES = {
    "rounding": "That is rounding.",
    "gelu": 'That is the form of GELU: yours is exact, and GPT-2 has approximate="tanh".',
    None: "The form of GELU and the norms' eps can account for that.",
}
_SIZE_BOUND = "The small checkpoints pass, so look for something that depends on a size or on the number of blocks."


def _line(agrees: bool, claim: str, detail: str = "") -> list[str]:
    return [f"  {mark('pass' if agrees else 'fail')} {claim}", *([wrap(detail, 6)] if detail else [])]


def _about_logits(found: Comparison) -> str:
    if found.gap is None:
        return f"Your model's logits are not finite, or not of shape (B, T, V). {_SIZE_BOUND}"
    measured = (
        f"Of {found.logits:,} logits up to {found.largest_logit:.3g} in size, the furthest is {found.gap:.2g} off"
    )
    if found.logits_agree:
        return f"{measured}. {_CAUSES[found.gap_is_from]}"
    return f"{measured}, where {found.allowed_gap:.2g} is allowed. {_SIZE_BOUND}"


def render_comparison(found: Comparison) -> str:
    count = "" if found.count_agrees else f"The checkpoint has {found.expected_parameters:,}."
    return "\n".join(
        [
            f"{style('GPT-2', bold=True)}  {found.sizes}",
            *_line(found.count_agrees, f"{found.parameters:,} parameters", count),
            *_line(found.logits_agree, "the logits agree with GPT-2's", _about_logits(found)),
            style(render_owners(found.uses, []), dim=True),
        ]
    )
