"""The chances that each random part of a round should follow, and those that each mistake leads to.

Each function takes the target's probabilities p and the draft's q, both (V,), and gives the right law first.
"""

import torch
from torch.nn.functional import one_hot

Laws = list[tuple[str, torch.Tensor]]  # a mistake's id, or "" for none, and the chances


def _top(weights: torch.Tensor) -> torch.Tensor:
    return one_hot(weights.argmax(), len(weights)).float()


def acceptance(p: torch.Tensor, q: torch.Tensor) -> Laws:
    """The chance that a guess is each token and is accepted, and then that it is rejected."""
    accepted = [
        ("", torch.minimum(p, q)),
        ("speculative-accepts-all", q),
        ("speculative-ratio-inverted", q * (q / p).clamp(max=1)),
        ("speculative-no-coin", q * (p >= q)),
        ("speculative-no-coin", q * _top(p)),
        ("speculative-no-ratio", q * p),
        ("speculative-greedy-draft", _top(q) * (p / q).clamp(max=1)),
    ]
    return [(mistake, torch.cat([chances, 1 - chances.sum(0, keepdim=True)])) for mistake, chances in accepted]


def replacement(p: torch.Tensor, q: torch.Tensor) -> Laws:
    leftover = (p - q).clamp(min=0)
    # A redraw from the target that leaves out the rejected guess, averaged over which guess that was.
    rejected = (q - p).clamp(min=0) / (1 - p)
    weights = [
        ("", leftover),
        ("speculative-redraws-from-target", p),
        ("speculative-redraws-from-target", p * (rejected.sum() - rejected)),
        ("speculative-leftover-reversed", (q - p).clamp(min=0)),
        ("speculative-leftover-absolute", (p - q).abs()),
        ("speculative-leftover-softmax", leftover.softmax(0)),
        ("speculative-leftover-softmax", (p - q).softmax(0)),
        ("speculative-greedy-last", _top(leftover)),
    ]
    return [(mistake, each / each.sum()) for mistake, each in weights]


def extra(p: torch.Tensor, q: torch.Tensor) -> Laws:
    return [("", p), ("speculative-extra-from-draft", q), ("speculative-greedy-last", _top(p))]
