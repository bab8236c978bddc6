import heapq

import torch


def beam_search(model, prompt, new_tokens, beams, end=None):
    start = prompt.tolist()
    kept = [(0.0, [])]
    for step in range(new_tokens):
        pool = []
        for score, text in kept:
            if text and text[-1] == end:
                pool.append((score, text))
                continue
            with torch.inference_mode():
                logits = model(torch.tensor([start + text]))[0, -1].double()
            for token, value in enumerate((logits - logits.logsumexp(0)).tolist()):
                pool.append((score + value, text + [token]))
        kept = heapq.nlargest(beams, pool)
        print(step, kept[0])
        if all(text[-1] == end for _, text in kept):
            break
    rows = [start + text + [end] * (new_tokens - len(text)) for _, text in kept]
    return torch.tensor(rows), torch.tensor([score for score, _ in kept], dtype=torch.float64)
