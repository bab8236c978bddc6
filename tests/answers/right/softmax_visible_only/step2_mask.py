"""No fill at all: a softmax over each row's visible entries."""

import torch


def causal_mask(size):
    return torch.ones(size, size, dtype=torch.bool).tril()


def masked_softmax(scores, mask):
    out = torch.zeros_like(scores)
    for i, row in enumerate(mask):
        seen = row.nonzero()[:, 0]
        out[..., i, seen] = scores[..., i, seen].softmax(-1)
    return out
