"""What `train` and `params` produce."""

from dataclasses import dataclass
from typing import Literal

Owners = dict[str, Literal["yours", "kit"]]  # by part: tokenizer, mask, attention, block, model, training step, sampler


@dataclass
class Milestone:
    """A pause in training to look at the model."""

    step: int
    train_loss: float
    held_out_loss: float | None
    sample: str


@dataclass
class Training:
    """A run, under way or over."""

    preset: str
    text: str
    level: str
    tokens: int
    vocab_size: int
    parameters: int
    seed: int
    device: str
    precision: str
    uses: Owners
    notes: list[str]
    steps: int
    resumed_from: int  # 0 for a new run
    losses: list[float]  # of each step's batch, before its update
    milestones: list[Milestone]
    checkpoint: str
    seconds: float = 0.0  # since this command's first step

    @property
    def step(self) -> int:
        return len(self.losses)

    @property
    def finished(self) -> bool:
        return self.step >= self.steps

    @property
    def seconds_left(self) -> float:
        return self.seconds / max(self.step - self.resumed_from, 1) * (self.steps - self.step)


@dataclass
class PartSize:
    name: str
    tied: int
    untied: int
    per_block: int | None = None
    within: str | None = None  # the part whose figure already counts this one


@dataclass
class Breakdown:
    vocab_size: int
    context: int
    width: int
    heads: int
    layers: int
    parameters: int  # tied or untied, as the model is
    tied: int
    untied: int
    parts: list[PartSize]
    attention_scores_per_head: int
    uniform_loss: float
