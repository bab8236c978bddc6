import torch


def mean_pool(hidden, mask):
    return (hidden * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def last_token(hidden, mask):
    return hidden[torch.arange(len(mask)), (mask * torch.arange(mask.size(1))).amax(1)]


def classify(hidden, mask, weight, bias, pooling):
    pool = mean_pool if pooling == "mean" else last_token
    return pool(hidden, mask) @ weight.T + bias
