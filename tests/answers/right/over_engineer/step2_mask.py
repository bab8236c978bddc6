import torch


def causal_mask(size, *, device=None):
    return torch.ones(size, size, dtype=torch.bool, device=device).triu(1).logical_not()


def masked_softmax(scores, mask):
    if mask.dtype is not torch.bool:
        raise TypeError("mask must be bool")
    if mask.shape != scores.shape[-2:] or not mask.any(-1).all():
        raise ValueError("bad mask")
    return torch.nn.Softmax(dim=-1)(scores.masked_fill(~mask, torch.finfo(scores.dtype).min))
