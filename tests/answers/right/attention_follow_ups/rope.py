"""Full-width tables and rotate_half, with the angles in float64."""

import math

import torch


def rotate_half(x):
    half = x.shape[-1] // 2
    return torch.cat((-x[..., half:], x[..., :half]), -1)


def rope(x, offset=0, base=10000.0):
    _, _, length, dim = x.shape
    inv_freq = torch.exp(-math.log(base) * torch.arange(dim // 2, dtype=torch.float64) / (dim // 2))
    table = torch.outer(torch.arange(offset, offset + length).double(), inv_freq)
    table = torch.cat((table, table), -1)
    return x * table.cos().to(x.dtype) + rotate_half(x) * table.sin().to(x.dtype)


def rope_attention(q, k, v, base=10000.0):
    return torch.nn.functional.scaled_dot_product_attention(rope(q, 0, base), rope(k, 0, base), v, is_causal=True)
