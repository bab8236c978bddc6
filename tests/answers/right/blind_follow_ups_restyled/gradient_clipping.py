import torch


def clip_gradients(params, max_norm):
    live = [p for p in params if p.grad is not None]
    if not live:
        return 0.0
    norm = torch.cat([p.grad.double().reshape(-1) for p in live]).norm()
    factor = torch.clamp(max_norm / (norm + 1e-6), max=1.0).item()
    for p in live:
        p.grad = p.grad * factor
    return float(norm)
