import heapq

import torch


def beam_search(model, prompt, new_tokens, beams, end=None):
    start = prompt.tolist()
    kept = [(0.0, [])]
    for _ in range(new_tokens):
        if all(end in text for _, text in kept):
            break
        pool = []
        for score, text in kept:
            if end in text:
                pool.append((score, text))
                continue
            logits = model(torch.tensor([start + text]))[0, -1].double()
            for token, gain in enumerate((logits - logits.logsumexp(0)).tolist()):
                pool.append((score + gain, text + [token]))
        kept = heapq.nlargest(beams, pool)
    rows = [start + text + [end] * (new_tokens - len(text)) for _, text in kept]
    return torch.tensor(rows), torch.tensor([score for score, _ in kept])
