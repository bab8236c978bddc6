"""Joins the gradients into one vector, always multiplies as torch does, and assigns new tensors."""

import torch


@torch.no_grad()
def clip_gradients(params, max_norm):
    live = tuple(filter(lambda p: p.grad is not None, params))
    if not live:
        return 0.0
    flat = torch.cat([p.grad.reshape(-1) for p in live])
    total = torch.linalg.norm(flat)
    flat = flat * torch.clamp(max_norm / (total + 1e-6), max=1.0)
    for p, piece in zip(live, flat.split([p.numel() for p in live])):
        p.grad = piece.view_as(p)
    return float(total)
