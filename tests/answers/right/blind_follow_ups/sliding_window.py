import torch

from step3_attention import attention


def window_mask(size, window):
    return torch.ones(size, size, dtype=torch.bool).tril().triu(1 - window)


def window_attention(q, k, v, window):
    return attention(q, k, v, window_mask(q.size(2), window))


def window_step(q, k, v, keys, values, window):
    keys = torch.cat([keys, k], 2)[:, :, -window:]
    values = torch.cat([values, v], 2)[:, :, -window:]
    return attention(q, keys, values, torch.ones(1, keys.size(2), dtype=torch.bool)), keys, values
