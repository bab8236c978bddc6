import torch
from torch.nn import functional as F


def next_token_probs(logits, temperature=1.0, top_k=None):
    if temperature == 0:
        return F.one_hot(logits.argmax(-1), logits.size(-1)).float()
    logits = logits / temperature
    if top_k is not None:
        v, _ = torch.topk(logits, min(top_k, logits.size(-1)))
        logits[logits < v[:, [-1]]] = -float("Inf")
    return F.softmax(logits, dim=-1)


@torch.no_grad()
def generate(model, ids, new_tokens, context, temperature=1.0, top_k=None):
    for _ in range(new_tokens):
        idx_cond = ids if ids.size(1) <= context else ids[:, -context:]
        probs = next_token_probs(model(idx_cond)[:, -1, :], temperature, top_k)
        ids = torch.cat((ids, torch.multinomial(probs, num_samples=1)), dim=1)
    return ids
