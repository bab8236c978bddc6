import torch


def cross_entropy(logits, targets, ignore_index=-100, label_smoothing=0.0):
    V = logits.shape[-1]
    losses = []
    for row, target in zip(logits.double().reshape(-1, V), targets.reshape(-1).tolist()):
        if target != ignore_index:
            wanted = torch.full_like(row, label_smoothing / V)
            wanted[target] += 1 - label_smoothing
            losses.append(torch.logsumexp(row, 0) - wanted @ row)
    return sum(losses) / len(losses)
