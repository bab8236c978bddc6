"""Subtracts 1e6, which is ample for scores within 1e4."""

import torch


def causal_mask(size):
    return torch.eye(size).cumsum(1).T.bool()


def masked_softmax(scores, mask):
    return (scores.double() - 1e6 * (~mask)).log_softmax(-1).exp().to(scores.dtype)
