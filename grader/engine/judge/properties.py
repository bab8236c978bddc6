"""What holds for any GPT, measured on its outputs (B, T, C). The katas and the audit both use these."""

import math

import torch

from gptkata.grader.engine.judge.likeness import difference
from gptkata.grader.engine.judge.trial import TOLERANCE


def leaks_to(before: torch.Tensor, after: torch.Tensor, changed: int) -> int | None:
    """The earlier position that moved most when the token at `changed` did, if any moved."""
    if not difference(after[:, :changed], before[:, :changed], TOLERANCE):
        return None
    return int((after - before)[:, :changed].abs().amax((0, 2)).argmax())


def other_rows_move(before: torch.Tensor, after: torch.Tensor, changed: int) -> bool:
    others = torch.arange(len(before)) != changed
    return bool(difference(after[others], before[others], TOLERANCE))


def loss_on_random_targets(logits: torch.Tensor) -> float:
    """Averaged over every possible target, so that luck in drawing targets plays no part."""
    return float(-logits.float().log_softmax(-1).mean())


def as_root(divisor: float) -> str:
    """√24 for 4.899, and plain digits for what is no whole number's root."""
    squared = round(divisor**2)
    return f"√{squared}" if squared > 1 and math.isclose(squared, divisor**2, rel_tol=1e-3) else f"{divisor:.3g}"
