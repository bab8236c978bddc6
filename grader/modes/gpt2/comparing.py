"""Whether the learner's GPT, once loaded, is GPT-2."""

from pathlib import Path

import torch

from gptkata.grader.engine.judge.trial import TOLERANCE
from gptkata.grader.modes.gpt2 import checkpoint, loading, reference
from gptkata.grader.modes.training import parts
from gptkata.grader.modes.training.ownership import MODEL_STEPS, Ownership
from gptkata.grader.results.gpt2 import Comparison

ROWS, LENGTH = 2, 16
LARGEST_EPS = 1e-4  # that step 4 allows


def _gap(ours: torch.Tensor, theirs: torch.Tensor) -> float | None:
    if not isinstance(ours, torch.Tensor) or ours.shape != theirs.shape or not ours.isfinite().all():
        return None
    return float((ours - theirs).abs().max())


@torch.no_grad()
def _variants(stored: checkpoint.Checkpoint, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """GPT-2's logits, then what each of the two liberties of step 4 makes of them."""
    return (
        reference.logits(stored, ids),
        reference.logits(stored, ids, gelu="none"),
        reference.logits(stored, ids, eps=LARGEST_EPS),
    )


def compare(weights: Path, ownership: Ownership) -> Comparison:
    stored = checkpoint.read(weights)
    sizes, expected_parameters = stored.sizes, stored.parameters
    ids = torch.randint(sizes.vocab, (ROWS, min(LENGTH, sizes.context)), generator=torch.Generator().manual_seed(0))
    published, exact_gelu, large_eps = _variants(stored, ids)
    largest = float(published.abs().max())
    rounding = TOLERANCE * largest
    liberties = sum(float((variant - published).abs().max()) for variant in (exact_gelu, large_eps))

    with parts.loaded(ownership) as loaded:
        model = loading.load(stored, loaded)
        with loaded.running("while it ran GPT-2"), torch.no_grad():
            parameters, logits = sum(weight.numel() for weight in model.parameters()), model(ids)

    gaps = {"rounding": _gap(logits, published), "gelu": _gap(logits, exact_gelu)}
    causes = sorted((gap, cause) for cause, gap in gaps.items() if gap is not None and gap <= rounding)
    return Comparison(
        sizes=str(sizes),
        parameters=parameters,
        expected_parameters=expected_parameters,
        logits=published.numel(),
        largest_logit=largest,
        gap=gaps["rounding"],
        allowed_gap=rounding + 2 * liberties,
        gap_is_from=causes[0][1] if causes else None,
        uses=ownership.owners(MODEL_STEPS) | {"loader": "yours"},
    )
