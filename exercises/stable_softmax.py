"""Softmax and log-softmax by hand, so that neither overflows."""

import torch


def softmax(x: torch.Tensor, dim: int = -1) -> torch.Tensor:
    """Return the softmax of `x` along the axis `dim`.

    x:      float, of any shape. Values run from -1e4 to 1e4 or are -inf, which has
            probability 0. Every slice along `dim` has at least one finite value.
    return: float, of the same shape; every slice along `dim` sums to one

    Leave `x` unchanged. Where all of it is finite, gradients must flow back to it.

    >>> softmax(torch.tensor([1000.0, 1000.0, float("-inf")])).tolist()
    [0.5, 0.5, 0.0]

    Not allowed: torch's softmax, log_softmax, logsumexp and logcumsumexp, in any spelling.
    """
    raise NotImplementedError


def log_softmax(x: torch.Tensor, dim: int = -1) -> torch.Tensor:
    """Return the natural logarithm of the softmax of `x` along the axis `dim`.

    All that is said of `x` above holds here too. The result is -inf only where `x` is:
    it stays right where the probability itself is too small for a float to hold.

    >>> log_softmax(torch.tensor([0.0, -2000.0])).tolist()
    [0.0, -2000.0]

    Not allowed: torch's softmax, log_softmax, logsumexp and logcumsumexp, in any spelling.
    """
    raise NotImplementedError
