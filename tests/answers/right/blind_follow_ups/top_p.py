import torch


def top_p_probs(logits, top_p, temperature=1.0):
    probs = (logits / temperature).softmax(-1)
    if top_p >= 1:
        return probs
    ranked, order = probs.sort(-1, descending=True)
    ranked = ranked.masked_fill(ranked.cumsum(-1) - ranked >= top_p, 0)
    return torch.zeros_like(probs).scatter(1, order, ranked / ranked.sum(-1, keepdim=True))
