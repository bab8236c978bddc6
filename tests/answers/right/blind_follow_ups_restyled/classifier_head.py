import torch


def mean_pool(hidden, mask):
    return torch.stack([h[m].mean(0) if m.any() else torch.zeros(h.shape[-1]) for h, m in zip(hidden, mask)])


def last_token(hidden, mask):
    is_last = mask & (mask.cumsum(1) == mask.sum(1, keepdim=True))
    return torch.einsum("bt,btd->bd", is_last.to(hidden.dtype), hidden)


def classify(hidden, mask, weight, bias, pooling):
    # Both poolings are averages, so they commute with the linear layer.
    return {"mean": mean_pool, "last": last_token}[pooling](torch.nn.functional.linear(hidden, weight, bias), mask)
