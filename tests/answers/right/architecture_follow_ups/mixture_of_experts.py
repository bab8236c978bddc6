import torch
import torch.nn.functional as F


def route(logits, k):
    probs, order = logits.double().softmax(-1).sort(-1, descending=True)
    kept = probs[:, :k]
    return [kept / kept.sum(-1, keepdim=True), order[:, :k]]


def mixture(x, router, experts, k):
    rows = []
    for sequence in x:
        weights, chosen = route(router(sequence), k)
        for token, ws, numbers in zip(sequence, weights, chosen.tolist()):
            rows.append(sum(w * experts[number](token) for w, number in zip(ws, numbers)))
    return torch.stack(rows).reshape(x.shape)


def balance_loss(logits, k):
    n_experts = logits.shape[1]
    used = F.one_hot(route(logits, k)[1], n_experts).float().mean((0, 1))
    return torch.dot(used, F.softmax(logits, 1).mean(0)) * n_experts
