"""The fixed position vectors of the original Transformer: sines and cosines, with nothing to learn."""

import torch


def sinusoidal_table(length: int, width: int, base: float = 10000.0) -> torch.Tensor:
    """Return a float tensor (length, width), whose row p is the vector for position p.

    Positions count from 0. Sines and cosines alternate: channel 2i holds the sine of
    p / base ** (2i / width), and channel 2i + 1 holds the cosine of the same angle.
    `width` may be odd, and the last channel is then a sine with no partner.

    >>> [[round(value, 2) for value in row] for row in sinusoidal_table(2, 4).tolist()]
    [[0.0, 1.0, 0.0, 1.0], [0.84, 0.54, 0.01, 1.0]]
    """
    raise NotImplementedError


def add_positions(x: torch.Tensor, offset: int = 0) -> torch.Tensor:
    """Return the embeddings x (B, T, width) plus their position vectors, with the default base.

    The first token of each sequence stands at position `offset`, as it would after that
    many cached tokens. Positions stay below 5000. Do not rescale x, leave it unchanged,
    and let gradients flow back to it.

    >>> [round(value, 2) for value in add_positions(torch.ones(1, 1, 2), offset=1).flatten().tolist()]
    [1.84, 1.54]
    """
    raise NotImplementedError
