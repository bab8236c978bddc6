import math

import numpy as np
import torch

generator = np.random.default_rng()


def gelu(x):
    return x * torch.sigmoid(2 * math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x))


def dropout(x, p, training):
    out = x.clone()
    if training:
        out[torch.as_tensor(generator.random(tuple(x.shape)) < p)] = 0
        if p < 1:
            out /= 1 - p
    return out
