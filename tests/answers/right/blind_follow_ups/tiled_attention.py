import torch


def add_tile(top, total, mixed, scores, v):
    new_top = torch.maximum(top, scores.amax(-1, keepdim=True))
    fade, weights = (top - new_top).exp(), (scores - new_top).exp()
    return new_top, total * fade + weights.sum(-1, keepdim=True), mixed * fade + weights @ v


def tiled_attention(q, k, v, tile, causal):
    B, h, T, hs = q.shape
    top, total, mixed = torch.full((B, h, T, 1), -torch.inf), torch.zeros(B, h, T, 1), torch.zeros_like(q)
    for start in range(0, k.size(2), tile):
        scores = q @ k[:, :, start : start + tile].mT / hs**0.5
        if causal:
            later = start + torch.arange(scores.size(-1)) > torch.arange(T)[:, None]
            scores = scores.masked_fill(later, -torch.inf)
        top, total, mixed = add_tile(top, total, mixed, scores, v[:, :, start : start + tile])
    return mixed / total
