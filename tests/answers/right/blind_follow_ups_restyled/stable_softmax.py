import torch


def log_softmax(x, dim=-1):
    y = x.double().movedim(dim, 0)
    total = y[0]
    for row in y[1:]:
        total = torch.logaddexp(total, row)
    return (y - total).movedim(0, dim)


def softmax(x, dim=-1):
    return log_softmax(x, dim).exp().to(x.dtype)
