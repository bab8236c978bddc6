"""The fixed position vectors of the original Transformer: sines and cosines, with nothing to learn."""

import torch


def sinusoidal_table(length: int, width: int, base: float = 10000.0) -> torch.Tensor:
    frequencies = base ** (-torch.arange(0, width, 2) / width)  # one for each pair of channels
    angles = torch.arange(length)[:, None] * frequencies  # (length, pairs)
    pairs = torch.stack([angles.sin(), angles.cos()], dim=-1)  # (length, pairs, 2)
    return pairs.flatten(1)[:, :width]  # an odd width drops the last cosine


def add_positions(x: torch.Tensor, offset: int = 0) -> torch.Tensor:
    _, T, width = x.shape
    table = sinusoidal_table(offset + T, width)[offset:]  # (T, width), the same for every sequence
    return x + table.to(x)
