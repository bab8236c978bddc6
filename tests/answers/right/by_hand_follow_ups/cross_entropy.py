"""Builds the whole target distribution, and weights the positions where the solution selects them."""

import torch


def cross_entropy(logits, targets, ignore_index=-100, label_smoothing=0.0):
    classes = logits.shape[-1]
    z, y = logits.reshape(-1, classes).double(), targets.reshape(-1)
    weight = y.ne(ignore_index).double()
    wanted = (y[:, None] == torch.arange(classes)).double()
    wanted = wanted * (1 - label_smoothing) + label_smoothing / classes
    surprise = torch.logsumexp(z, 1, keepdim=True) - z
    return (torch.einsum("nv,nv,n->", wanted, surprise, weight) / weight.sum()).float()
