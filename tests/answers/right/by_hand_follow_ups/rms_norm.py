"""Goes by each row's length, in float64, and rounds only at the very end."""

import torch


def rms_norm(x, weight, eps=1e-6):
    rows = x.reshape(-1, len(weight)).to(torch.float64)
    length = torch.linalg.vector_norm(rows, dim=1)
    rms = torch.sqrt(length**2 / len(weight) + eps)
    return torch.einsum("nd,n,d->nd", rows, 1 / rms, weight.double()).reshape(x.shape).type_as(x)
