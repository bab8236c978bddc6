"""GELU and dropout by hand."""

import math

import torch


def gelu(x: torch.Tensor) -> torch.Tensor:
    """Return each entry times the chance that a standard normal variable is below it.

    x: float, of any shape, with values from -1e3 to 1e3

    The exact form and GPT-2's are both right. GPT-2 takes that chance to be
    (1 + tanh(u)) / 2, with u = sqrt(2 / pi) * (x + 0.044715 * x^3). Cruder forms are
    not. Leave `x` unchanged. Gradients must flow back to it.

    >>> gelu(torch.tensor([-1.0, 0.0, 1.0])).round(decimals=2)
    tensor([-0.1600,  0.0000,  0.8400])

    Not allowed: torch's gelu and nn.GELU. erf and tanh are fine.
    """
    raise NotImplementedError


def dropout(x: torch.Tensor, p: float, training: bool) -> torch.Tensor:
    """Zero each entry with probability `p` if `training`; otherwise return the values of `x`.

    x: float, of any shape.  p: from 0 to 1, both included

    Entries are dropped independently, and anew on every call. The survivors are all
    scaled by one fixed factor, so that each entry's expected value is what it was.
    In training, p = 1 makes everything zero. Leave `x` unchanged. Gradients must flow
    back to it, and be finite.

    >>> sorted(set(dropout(torch.ones(1000), 0.75, training=True).tolist()))
    [0.0, 4.0]

    Not allowed: torch's dropout functions and layers. Any source of random numbers is fine.
    """
    raise NotImplementedError
