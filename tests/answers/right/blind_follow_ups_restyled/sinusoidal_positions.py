import math

import torch


def vector(p, width, base):
    return [(math.cos if c % 2 else math.sin)(p / base ** ((c - c % 2) / width)) for c in range(width)]


def sinusoidal_table(length, width, base=10000.0):
    return torch.tensor([vector(p, width, base) for p in range(length)], dtype=torch.float64)


def add_positions(x, offset=0):
    out = x.clone()
    for t in range(x.shape[1]):
        out[:, t] += torch.tensor(vector(offset + t, x.shape[2], 10000.0))
    return out
