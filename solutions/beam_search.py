"""Beam search."""

import torch
from torch import nn


@torch.no_grad()
def beam_search(
    model: nn.Module, prompt: torch.Tensor, new_tokens: int, beams: int, end: int | None = None
) -> tuple[torch.Tensor, torch.Tensor]:
    ids = prompt[None]  # (K, T), and K starts at 1: copies of the prompt would all pick the same token
    scores = torch.zeros(1, device=prompt.device)
    for step in range(new_tokens):
        log_probs = model(ids)[:, -1].log_softmax(dim=-1)  # (K, V)
        V = log_probs.size(-1)
        if end is not None and step > 0:  # a finished text has one way on, and it is free
            finished = ids[:, -1] == end
            log_probs[finished] = float("-inf")
            log_probs[finished, end] = 0
        candidates = (scores[:, None] + log_probs).flatten()  # (K * V,)
        scores, best = candidates.topk(min(beams, len(candidates)))
        parents, tokens = best // V, best % V
        ids = torch.cat([ids[parents], tokens[:, None]], dim=1)
    return ids, scores
