import math

import torch


def top_p_probs(logits, top_p, temperature=1.0):
    out = torch.zeros(logits.shape, dtype=torch.float64)
    for b, row in enumerate(logits.tolist()):
        peak = max(row)
        weights = [math.exp((value - peak) / temperature) for value in row]
        needed, mass = top_p * math.fsum(weights), 0.0
        for token in sorted(range(len(row)), key=row.__getitem__, reverse=True):
            out[b, token] = weights[token]
            mass += weights[token]
            if top_p < 1 and mass >= needed:
                break
        out[b] /= mass
    return out
