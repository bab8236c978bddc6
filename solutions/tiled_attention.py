"""Exact attention without the matrix of all scores: the online softmax behind FlashAttention."""

import math

import torch
from torch import Tensor


def add_tile(top: Tensor, total: Tensor, mixed: Tensor, scores: Tensor, v: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    new_top = torch.maximum(top, scores.amax(dim=-1, keepdim=True))
    shrink = (top - new_top).exp()  # restates the old sums relative to the new top
    weights = (scores - new_top).exp()  # (B, h, T, n)
    total = total * shrink + weights.sum(dim=-1, keepdim=True)
    mixed = mixed * shrink + weights @ v
    return new_top, total, mixed


@torch.no_grad()  # autograd would keep every tile's weights
def tiled_attention(q: Tensor, k: Tensor, v: Tensor, tile: int, causal: bool) -> Tensor:
    B, h, T, hs = q.shape
    top, total, mixed = q.new_full((B, h, T, 1), float("-inf")), q.new_zeros(B, h, T, 1), torch.zeros_like(q)
    places = torch.arange(k.size(2), device=q.device)
    for start in range(0, k.size(2), tile):
        keys = slice(start, start + tile)
        scores = q @ k[:, :, keys].transpose(-2, -1) / math.sqrt(hs)  # (B, h, T, at most tile)
        if causal:
            scores = scores.masked_fill(places[keys] > places[:, None], float("-inf"))
        top, total, mixed = add_tile(top, total, mixed, scores, v[:, :, keys])
    return mixed / total
