"""Visits one position at a time and adds up its outer product."""

import itertools

import torch


def linear_backward(grad_out, x, weight):
    dx, dw, db = torch.empty_like(x), torch.zeros_like(weight), torch.zeros(len(weight))
    for place in itertools.product(*map(range, x.shape[:-1])):
        dy = grad_out[place]
        dx[place] = torch.mv(weight.t(), dy)
        dw += torch.outer(dy, x[place])
        db += dy
    return dx, dw, db
