"""Top-p (nucleus) sampling."""

import torch


def top_p_probs(logits: torch.Tensor, top_p: float, temperature: float = 1.0) -> torch.Tensor:
    probs = (logits / temperature).softmax(dim=-1)
    ranked, order = probs.sort(dim=-1, descending=True)
    ahead = ranked.cumsum(dim=-1) - ranked  # the mass of the likelier tokens
    keep = (ahead < top_p) | (top_p == 1)  # rounding can bring the total to 1 before the last token
    keep = keep.scatter(-1, order, keep)  # back to vocabulary order
    probs = probs * keep
    return probs / probs.sum(dim=-1, keepdim=True)
