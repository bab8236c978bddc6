"""What `gpt2` produces."""

from dataclasses import dataclass

from gptkata.grader.results.training import Owners


@dataclass
class Comparison:
    """A learner's GPT, loaded with a checkpoint, beside GPT-2's own forward pass."""

    sizes: str
    parameters: int
    expected_parameters: int
    logits: int  # how many were compared
    largest_logit: float
    gap: float | None  # the largest difference; None if the logits have another shape, or are not finite
    allowed_gap: float
    gap_is_from: str | None  # "rounding" or "gelu", where that alone accounts for it
    uses: Owners

    @property
    def count_agrees(self) -> bool:
        return self.parameters == self.expected_parameters

    @property
    def logits_agree(self) -> bool:
        return self.gap is not None and self.gap <= self.allowed_gap

    @property
    def passed(self) -> bool:
        return self.count_agrees and self.logits_agree
