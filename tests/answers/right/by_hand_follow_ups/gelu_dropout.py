"""GPT-2's form of GELU written as a sigmoid, and a mask from NumPy's unseeded generator."""

import numpy as np
import torch

rng = np.random.default_rng()


def gelu(x):
    u = 0.79788456 * x * (1 + 0.044715 * x * x)
    return x * torch.sigmoid(2 * u)


def dropout(x, p, training):
    if p == 0 or not training:
        return x.clone()
    if p == 1:
        return torch.zeros_like(x)
    dropped = torch.tensor(rng.binomial(1, p, size=tuple(x.shape)) == 1)
    return x.div(1 - p).masked_fill(dropped, 0)
