import torch


def causal_mask(size):
    return torch.tril(torch.ones(size, size, dtype=torch.bool))


def masked_softmax(scores, mask):
    filled = scores.masked_fill(~mask, float("-inf"))
    return torch.softmax(filled, dim=-1)
