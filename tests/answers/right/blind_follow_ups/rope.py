import torch

from step2_mask import causal_mask
from step3_attention import attention


def rope(x, offset=0, base=10000.0):
    T, hs = x.shape[-2:]
    angles = torch.outer(torch.arange(offset, offset + T).float(), 1 / base ** (torch.arange(0, hs, 2) / hs))
    a, b = x.float().chunk(2, -1)
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([a * cos - b * sin, a * sin + b * cos], -1).to(x.dtype)


def rope_attention(q, k, v, base=10000.0):
    return attention(rope(q, base=base), rope(k, base=base), v, causal_mask(q.size(2)))
