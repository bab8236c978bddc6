from functools import cache

import torch
import torch.nn.functional as F


@cache
def turns(hs, base):
    rates = torch.tensor([base ** (-i / hs) for i in range(0, hs, 2)], dtype=torch.float64)
    angles = torch.arange(8192)[:, None] * rates
    return torch.polar(torch.ones_like(angles), angles)


def rope(x, offset=0, base=10000.0):
    z = torch.complex(x[..., 0::2].double(), x[..., 1::2].double())
    z = z * turns(x.shape[-1], base)[offset : offset + x.shape[-2]]
    return torch.view_as_real(z).flatten(-2).type_as(x)


def rope_attention(q, k, v, base=10000.0):
    q, k = rope(torch.cat([q, k]), 0, base).chunk(2)
    return F.scaled_dot_product_attention(q, k, v, is_causal=True)
