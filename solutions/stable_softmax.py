"""Softmax and log-softmax by hand, so that neither overflows."""

import torch


def softmax(x: torch.Tensor, dim: int = -1) -> torch.Tensor:
    exps = (x - x.amax(dim, keepdim=True)).exp()  # the largest of each slice is exp(0) = 1
    return exps / exps.sum(dim, keepdim=True)


def log_softmax(x: torch.Tensor, dim: int = -1) -> torch.Tensor:
    shifted = x - x.amax(dim, keepdim=True)
    return shifted - shifted.exp().sum(dim, keepdim=True).log()  # the sum is at least 1
