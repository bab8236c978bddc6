"""Moves the axis to the end and derives both functions from one log-normaliser."""

import torch


def log_normaliser(rows):
    top = torch.max(rows, dim=-1).values.detach().unsqueeze(-1)
    return top + torch.log(torch.exp(rows - top).sum(-1).unsqueeze(-1))


def log_softmax(x, dim=-1):
    rows = x.movedim(dim, -1)
    return (rows - log_normaliser(rows)).movedim(-1, dim)


def softmax(x, dim=-1):
    return torch.exp(log_softmax(x, dim))
