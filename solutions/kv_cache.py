"""A KV cache: run only the new tokens, and get the logits that the whole text would give."""

import math
from typing import Any

import torch

Past = tuple[torch.Tensor, torch.Tensor]  # one block's keys and values, each (B, h, S, hs), oldest first


def attend(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, past: Past | None) -> tuple[torch.Tensor, Past]:
    T, S = q.size(2), 0
    if past is not None:
        S = past[0].size(2)
        k = torch.cat([past[0], k], dim=2)  # (B, h, S + T, hs)
        v = torch.cat([past[1], v], dim=2)
    scores = q @ k.transpose(-2, -1) / math.sqrt(q.size(-1))  # (B, h, T, S + T)
    visible = torch.ones(T, S + T, dtype=torch.bool, device=q.device).tril(S)  # query i stands at S + i
    weights = scores.masked_fill(~visible, float("-inf")).softmax(dim=-1)
    return weights @ v, (k, v)


def forward(model: Any, ids: torch.Tensor, cache: list[Past] | None) -> tuple[torch.Tensor, list[Past]]:
    start = cache[0][0].size(2) if cache else 0
    places = start + torch.arange(ids.size(1), device=ids.device)
    x = model.tokens(ids) + model.positions(places)  # (B, T, d)
    grown = []
    for layer, block in enumerate(model.blocks):
        q, k, v = block.qkv(x)
        mixed, past = attend(q, k, v, cache[layer] if cache else None)
        x = block.finish(x, mixed)
        grown.append(past)
    return model.head(x), grown


@torch.no_grad()
def generate(model: Any, ids: torch.Tensor, new_tokens: int) -> torch.Tensor:
    unseen, cache = ids, None  # the whole prompt first, then one token at a time
    for _ in range(new_tokens):
        logits, cache = forward(model, unseen, cache)
        unseen = logits[:, -1].argmax(dim=-1, keepdim=True)  # (B, 1)
        ids = torch.cat([ids, unseen], dim=1)
    return ids
