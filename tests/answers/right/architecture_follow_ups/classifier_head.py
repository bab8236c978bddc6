import torch
import torch.nn.functional as F


def real_tokens(hidden, mask):
    return [row[keep] for row, keep in zip(hidden, mask)]


def mean_pool(hidden, mask):
    shares = mask.float() / (mask.sum(-1, keepdim=True) + 1e-9)
    return torch.einsum("bt,btd->bd", shares, hidden)


def last_token(hidden, mask):
    return torch.stack([tokens[-1] for tokens in real_tokens(hidden, mask)])


def classify(hidden, mask, weight, bias, pooling):
    per_token = F.linear(hidden, weight, bias)
    if pooling == "last":
        return last_token(per_token, mask)
    return torch.stack([tokens.mean(0) for tokens in real_tokens(per_token, mask)])
