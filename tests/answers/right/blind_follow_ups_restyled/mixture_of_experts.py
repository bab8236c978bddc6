import torch
import torch.nn.functional as F


def route(logits, k):
    probs = logits.double().softmax(1)
    chosen = logits.argsort(1, descending=True)[:, :k]
    return F.normalize(probs.take_along_dim(chosen, 1), p=1, dim=1).to(logits.dtype), chosen


def mixture(x, router, experts, k):
    rows = []
    for sequence in x:
        outputs = []
        for token in sequence:
            weights, chosen = route(router(token)[None], k)
            outputs.append(sum(w * experts[e](token) for w, e in zip(weights[0], chosen[0].tolist())))
        rows.append(torch.stack(outputs))
    return torch.stack(rows)


def balance_loss(logits, k):
    picked = logits >= logits.topk(k, 1).values[:, -1:]
    N, E = logits.shape
    return torch.einsum("ne,me->", picked.double(), logits.double().softmax(1)) * E / (N * N * k)
