import torch
from torch.nn import functional as F


def accumulated_step(model, optimizer, micro_batches):
    params = [p for p in model.parameters() if p.requires_grad]
    sums = [torch.zeros_like(p) for p in params]
    nats, seen = 0.0, 0
    for x, y in micro_batches:
        real = y >= 0
        if not real.any():
            continue
        loss = F.cross_entropy(model(x)[real], y[real], reduction="none").sum()
        for total, grad in zip(sums, torch.autograd.grad(loss, params)):
            total += grad
        nats += float(loss.detach())
        seen += int(real.sum())
    for p, total in zip(params, sums):
        p.grad = total / seen
    optimizer.step()
    model.zero_grad()
    return nats / seen
