import torch


def causal_mask(size):
    i = torch.arange(size)
    return i[:, None] >= i[None, :]


def masked_softmax(scores, mask):
    return torch.softmax(torch.where(mask, scores, -1e30), dim=-1)
