"""Slices in place of a mask, and a cache that is trimmed before it grows."""

import torch


def window_mask(size, window):
    return torch.ones(size, size).tril().triu(1 - window).bool()


def _average(query, keys, values):
    weights = torch.softmax((query * keys).sum(-1, keepdim=True) / query.shape[-1] ** 0.5, dim=-2)
    return (weights * values).sum(-2, keepdim=True)


def window_attention(q, k, v, window):
    rows = []
    for i in range(q.shape[2]):
        seen = slice(max(0, i + 1 - window), i + 1)
        rows.append(_average(q[:, :, i : i + 1], k[:, :, seen], v[:, :, seen]))
    return torch.cat(rows, 2)


def window_step(q, k, v, keys, values, window):
    first = max(0, keys.shape[2] + 1 - window)
    keys = torch.cat((keys[..., first:, :], k), -2)
    values = torch.cat((values[..., first:, :], v), -2)
    return [_average(q, keys, values), keys, values]
