import math

import torch


def top_p_probs(logits, top_p, temperature=1.0):
    rows = []
    for row in logits.tolist():
        best = max(row)
        weights = [math.exp((value - best) / temperature) for value in row]
        needed = top_p * sum(weights)
        nucleus, mass = set(), 0.0
        for token in sorted(range(len(row)), key=lambda token: -row[token]):
            nucleus.add(token)
            mass += weights[token]
            if mass >= needed:
                break
        rows.append([weight / mass if token in nucleus else 0.0 for token, weight in enumerate(weights)])
    return torch.tensor(rows, dtype=torch.float64)
