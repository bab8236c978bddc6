"""The description of a model, and what follows from it by arithmetic. No torch."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from gptkata.grader.results import UsageProblem
from gptkata.grader.results.training import Breakdown, PartSize

Wiring = Literal["pre-norm", "post-norm", "no residuals"]


@dataclass(frozen=True)
class Shape:
    """The defaults describe the exercise's GPT."""

    vocab_size: int
    context: int
    width: int
    heads: int
    layers: int
    qkv_bias: bool = True
    output_bias: bool = True  # of attention's output projection
    tied: bool = True
    head_bias: bool = False
    relu: bool = False
    default_init: bool = False
    # What the labs take away or move:
    attention: bool = True
    feed_forward: bool = True
    masked: bool = True
    wiring: Wiring = "pre-norm"

    @property
    def sizes(self) -> tuple[int, int, int, int, int]:
        """The arguments of the exercise's constructor."""
        return self.vocab_size, self.context, self.width, self.heads, self.layers

    @property
    def is_the_exercise(self) -> bool:
        return self == Shape(*self.sizes)

    def changed(self, **changes: int | bool | None) -> Shape:
        """With the changes that are not None."""
        shape = replace(self, **{name: value for name, value in changes.items() if value is not None})  # type: ignore[arg-type]
        if shape.width % shape.heads:
            raise UsageProblem(
                f"A width of {shape.width} can't be shared among {shape.heads} heads. --heads must divide --width."
            )
        return shape


def _linear(inputs: int, outputs: int, bias: bool = True) -> int:
    return (inputs + bias) * outputs


def part_sizes(shape: Shape) -> list[PartSize]:
    width, table = shape.width, shape.vocab_size * shape.width
    norm = 2 * width
    in_a_block = {
        "query, key, value": _linear(width, 3 * width, shape.qkv_bias) * shape.attention,
        "attention output": _linear(width, width, shape.output_bias) * shape.attention,
        "feed-forward": (_linear(width, 4 * width) + _linear(4 * width, width)) * shape.feed_forward,
        "norms": norm * (shape.attention + shape.feed_forward),
    }
    head_bias = shape.vocab_size * shape.head_bias

    def part(name: str, size: int, per_block: int | None = None, within: str | None = None) -> PartSize:
        return PartSize(name, size, size, per_block, within)

    block = sum(in_a_block.values())
    return [
        part("token table", table),
        part("position table", shape.context * width),
        part("blocks", block * shape.layers, block),
        *(part(name, size * shape.layers, size, "blocks") for name, size in in_a_block.items()),
        part("final norm", norm),
        PartSize("head", head_bias, table + head_bias),
    ]


def break_down(shape: Shape) -> Breakdown:
    parts = part_sizes(shape)
    tied = sum(part.tied for part in parts if not part.within)
    untied = sum(part.untied for part in parts if not part.within)
    return Breakdown(
        *shape.sizes,
        parameters=tied if shape.tied else untied,
        tied=tied,
        untied=untied,
        parts=parts,
        attention_scores_per_head=shape.context**2,
        uniform_loss=math.log(shape.vocab_size),
    )


def training_bytes(shape: Shape, batch_size: int) -> int:
    """Roughly: weights, gradients and two moments, and what a float32 step keeps for its backward pass."""
    per_token = shape.layers * (18 * shape.width + 3 * shape.heads * shape.context) + 4 * shape.vocab_size
    return 4 * (4 * break_down(shape).parameters + batch_size * shape.context * per_token)
