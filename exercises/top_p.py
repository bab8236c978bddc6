"""Top-p (nucleus) sampling: cut off the unlikely tail before drawing a token.

B is the batch and V the vocabulary size.
"""

import torch


def top_p_probs(logits: torch.Tensor, top_p: float, temperature: float = 1.0) -> torch.Tensor:
    """Turn logits (B, V) into probabilities (B, V) that keep only each row's nucleus.

    The temperature, which is above 0, acts first: at 0.5 the gaps between logits
    double. A row's nucleus is then the smallest set of its likeliest tokens whose
    probabilities add up to at least `top_p`. Those tokens keep their places and their
    proportions, and sum to one. All others get exactly zero.

    `top_p` is above 0 and at most 1. However small it is, one token stays; at 1 all do.
    Where rounding alone decides whether a token stays, either way is fine. Logits may be
    anywhere from -1e3 to 1e3, and no two in a row are equal. Leave `logits` unchanged.

    >>> top_p_probs(torch.tensor([[0.15, 0.5, 0.05, 0.3]]).log(), 0.7)
    tensor([[0.0000, 0.6250, 0.0000, 0.3750]])
    """
    raise NotImplementedError
