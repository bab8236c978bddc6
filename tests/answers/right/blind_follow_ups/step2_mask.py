import torch


def causal_mask(size):
    return torch.ones(size, size, dtype=torch.bool).tril()


def masked_softmax(scores, mask):
    return scores.masked_fill(~mask, float("-inf")).softmax(-1)
