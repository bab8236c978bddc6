"""Speculative decoding."""

import torch
from torch import nn


@torch.no_grad()
def speculate(target: nn.Module, draft: nn.Module, ids: torch.Tensor, lookahead: int) -> list[list[int]]:
    B, n = ids.shape
    drafted = []
    for _ in range(lookahead):
        probs = draft(ids)[:, -1].softmax(dim=-1)  # (B, V)
        ids = torch.cat([ids, torch.multinomial(probs, 1)], dim=1)
        drafted.append(probs)
    guesses = ids[:, n:]  # (B, k)

    # The place after the last guess has no draft. With q = 0 there, the leftover below is p itself.
    q = torch.stack([*drafted, torch.zeros_like(probs)], dim=1)  # (B, k + 1, V)
    p = target(ids)[:, n - 1 :].softmax(dim=-1)  # (B, k + 1, V)
    p_guess, q_guess = (t.gather(-1, guesses[..., None])[..., 0] for t in (p, q))  # (B, k)
    accepted = torch.rand_like(p_guess) < p_guess / q_guess
    kept = accepted.cumprod(dim=1).sum(dim=1)  # (B,), the guesses before the first rejection

    rows = torch.arange(B, device=ids.device)
    leftover = (p - q).clamp(min=0)[rows, kept]  # (B, V)
    last = torch.multinomial(leftover, 1)  # it normalises the weights itself
    return [guesses[b, :count].tolist() + last[b].tolist() for b, count in enumerate(kept.tolist())]


def speculative_generate(
    target: nn.Module, draft: nn.Module, ids: torch.Tensor, new_tokens: int, lookahead: int
) -> torch.Tensor:
    length = ids.size(1) + new_tokens
    while ids.size(1) < length:
        tokens = speculate(target, draft, ids, lookahead)
        ids = torch.cat([ids, ids.new_tensor(tokens)], dim=1)
    return ids[:, :length]
