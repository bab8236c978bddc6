"""Step 8: sample text from a model."""

import torch
from torch import nn
from torch.nn import functional as F


def next_token_probs(logits: torch.Tensor, temperature: float = 1.0, top_k: int | None = None) -> torch.Tensor:
    if temperature == 0:
        return F.one_hot(logits.argmax(dim=-1), logits.size(-1)).float()
    logits = logits / temperature
    if top_k is not None:
        k = min(top_k, logits.size(-1))
        cutoff = logits.topk(k).values[:, -1:]  # (B, 1)
        logits = logits.masked_fill(logits < cutoff, float("-inf"))
    return logits.softmax(dim=-1)


@torch.no_grad()
def generate(
    model: nn.Module,
    ids: torch.Tensor,
    new_tokens: int,
    context: int,
    temperature: float = 1.0,
    top_k: int | None = None,
) -> torch.Tensor:
    for _ in range(new_tokens):
        logits = model(ids[:, -context:])[:, -1]  # (B, V)
        probs = next_token_probs(logits, temperature, top_k)
        ids = torch.cat([ids, torch.multinomial(probs, 1)], dim=1)
    return ids
