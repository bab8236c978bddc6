"""Entry by entry in NumPy, with a cosine as a shifted sine."""

import numpy as np
import torch


def _rows(positions, width, base):
    table = np.empty((len(positions), width))
    for channel in range(width):
        table[:, channel] = np.sin(positions / base ** ((channel - channel % 2) / width) + channel % 2 * np.pi / 2)
    return torch.from_numpy(table)


def sinusoidal_table(length, width, base=10000.0):
    return _rows(np.arange(length), width, base)


def add_positions(x, offset=0):
    return x + _rows(np.arange(x.shape[1]) + offset, x.shape[2], 1e4).float().unsqueeze(0)
