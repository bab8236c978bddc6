import torch
import torch.nn.functional as F


def window_mask(size, window):
    return torch.tensor([[0 <= i - j < window for j in range(size)] for i in range(size)])


def window_attention(q, k, v, window):
    keys, values, rows = k[:, :, :0], v[:, :, :0], []
    for one in zip(q.split(1, 2), k.split(1, 2), v.split(1, 2)):
        row, keys, values = window_step(*one, keys, values, window)
        rows.append(row)
    return torch.cat(rows, 2)


def window_step(q, k, v, keys, values, window):
    drop = max(0, keys.shape[2] + 1 - window)
    keys, values = torch.cat([keys[:, :, drop:], k], 2), torch.cat([values[:, :, drop:], v], 2)
    return F.scaled_dot_product_attention(q, keys, values), keys, values
