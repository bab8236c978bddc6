import math

import torch


def sinusoidal_table(length, width, base=10000.0):
    angles = torch.arange(length)[:, None] * torch.exp(torch.arange(0, width, 2) * (-math.log(base) / width))
    table = torch.zeros(length, width)
    table[:, 0::2] = angles.sin()
    table[:, 1::2] = angles[:, : width // 2].cos()
    return table


def add_positions(x, offset=0):
    return x + sinusoidal_table(offset + x.size(1), x.size(2))[offset:]
