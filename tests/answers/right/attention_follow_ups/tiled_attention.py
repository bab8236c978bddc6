"""Tiles of queries too, in float64, with buffers that are updated in place and hidden tiles skipped."""

import torch


def add_tile(top, total, mixed, scores, v):
    best = torch.cat((top, scores), -1).max(-1, keepdim=True).values
    correction = torch.exp(top - best)
    p = torch.exp(scores - best)
    total.mul_(correction).add_(p.sum(-1, keepdim=True))
    mixed.mul_(correction).add_(torch.einsum("bhqk,bhkc->bhqc", p, v))
    return [top.copy_(best), total, mixed]


@torch.inference_mode()
def tiled_attention(q, k, v, tile, causal):
    q, k, v = q.double() * q.shape[-1] ** -0.5, k.double(), v.double()
    out = torch.zeros_like(q)
    for i, rows in enumerate(q.split(tile, 2)):
        acc = out[:, :, i * tile : (i + 1) * tile]
        m, z = torch.full_like(acc[..., :1], -torch.inf), torch.zeros_like(acc[..., :1])
        for j, (keys, values) in enumerate(zip(k.split(tile, 2), v.split(tile, 2))):
            if causal and j > i:
                break
            s = torch.einsum("bhqc,bhkc->bhqk", rows, keys)
            if causal and j == i:
                s += torch.full_like(s, -torch.inf).triu(1)
            add_tile(m, z, acc, s, values)
        acc /= z
    return out.float()
