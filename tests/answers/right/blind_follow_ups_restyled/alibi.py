import math

import torch
import torch.nn.functional as F


def alibi_slopes(heads):
    if math.log2(heads).is_integer():
        return torch.full((heads,), 2 ** (-8 / heads), dtype=torch.float64).cumprod(0)
    n = 2 ** math.floor(math.log2(heads))
    return torch.cat([alibi_slopes(n), alibi_slopes(2 * n)[::2][: heads - n]])


def alibi_attention(q, k, v, slopes):
    T, S = q.shape[2], k.shape[2]
    # Softmax ignores a shift of a whole row, so only the key's place matters.
    bias = slopes.view(1, -1, 1, 1) * torch.arange(1 - S, 1)
    hidden = torch.full((T, S), float("-inf")).triu(S - T + 1)
    return F.scaled_dot_product_attention(q, k, v, attn_mask=(bias + hidden).to(q.dtype))
