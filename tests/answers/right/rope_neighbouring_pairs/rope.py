"""Neighbouring channels as complex numbers."""

import torch


def rope(x, offset=0, base=10000.0):
    dim = x.shape[-1]
    theta = 1.0 / base ** (torch.arange(0, dim, 2).float() / dim)
    phase = torch.einsum("t,f->tf", torch.arange(x.shape[2]).float() + offset, theta)
    points = torch.view_as_complex(x.float().reshape(*x.shape[:-1], -1, 2))
    return torch.view_as_real(points * torch.polar(torch.ones_like(phase), phase)).flatten(3).type_as(x)


def rope_attention(q, k, v, base=10000.0):
    logits = torch.einsum("bhqc,bhkc->bhqk", rope(q, base=base), rope(k, base=base)) * q.shape[-1] ** -0.5
    future = torch.full(logits.shape[-2:], -torch.inf).triu(1)
    return torch.einsum("bhqk,bhkc->bhqc", torch.softmax(logits + future, -1), v)
