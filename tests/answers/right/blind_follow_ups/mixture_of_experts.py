import torch


def route(logits, k):
    best, chosen = logits.topk(k)
    return best.softmax(-1), chosen


def mixture(x, router, experts, k):
    tokens = x.flatten(0, 1)
    weights, chosen = route(router(tokens), k)
    out = torch.zeros_like(tokens)
    for e, expert in enumerate(experts):
        rows, slots = torch.where(chosen == e)
        out[rows] += weights[rows, slots, None] * expert(tokens[rows])
    return out.view_as(x)


def balance_loss(logits, k):
    N, E = logits.shape
    share = route(logits, k)[1].flatten().bincount(minlength=E) / (N * k)
    return E * (share * logits.softmax(-1).mean(0)).sum()
