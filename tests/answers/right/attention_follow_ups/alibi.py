"""A recursive series, and a bias that depends on the key alone."""

import torch
import torch.nn.functional as F


def alibi_slopes(heads):
    n = 1 << (heads.bit_length() - 1)
    if n == heads:
        return torch.full((heads,), 256 ** (-1 / heads), dtype=torch.float64).cumprod(0)
    return torch.cat((alibi_slopes(n), alibi_slopes(2 * n)[::2]))[:heads]


def alibi_attention(q, k, v, slopes):
    new, total = q.shape[-2], k.shape[-2]
    bonus = torch.outer(slopes.detach(), torch.arange(total).float()).unsqueeze(1)
    future = torch.full((new, total), -torch.inf).triu(total - new + 1)
    return F.scaled_dot_product_attention(q, k, v, attn_mask=bonus + future)
