import math
import random

import torch


def next_token_probs(logits, temperature=1.0, top_k=None):
    answer = []
    for row in logits.tolist():
        best = sorted(row, reverse=True)
        if top_k != None:
            best = best[:top_k]
        weights = []
        for number in row:
            if temperature == 0:
                weights.append(1.0 if number == best[0] else 0.0)
            elif number < best[-1]:
                weights.append(0.0)
            else:
                weights.append(math.exp((number - best[0]) / temperature))
        total = sum(weights)
        answer.append([w / total for w in weights])
    return torch.tensor(answer)


def generate(model, ids, new_tokens, context, temperature=1.0, top_k=None):
    finished = []
    for row in ids.tolist():
        for step in range(new_tokens):
            logits = model(torch.tensor([row[-context:]]))
            probs = next_token_probs(logits[:, -1, :], temperature, top_k)[0].tolist()
            row.append(random.choices(range(len(probs)), weights=probs)[0])
        finished.append(row)
    print("done generating")
    return torch.tensor(finished)
