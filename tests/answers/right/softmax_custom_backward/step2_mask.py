"""A hand-written backward pass."""

import torch


def causal_mask(size):
    return torch.ones(size, size, dtype=torch.bool).tril()


class MaskedSoftmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx, scores, mask):
        p = scores.masked_fill(~mask, -torch.inf).softmax(-1)
        ctx.save_for_backward(p)
        return p

    @staticmethod
    def backward(ctx, g):
        (p,) = ctx.saved_tensors
        return p * (g - (g * p).sum(-1, keepdim=True)), None


def masked_softmax(scores, mask):
    return MaskedSoftmax.apply(scores, mask)
