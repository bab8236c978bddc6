"""Samples by an exponential race, and returns an inference tensor."""

import torch


def next_token_probs(logits, temperature=1.0, top_k=None):
    if temperature == 0:
        temperature, top_k = 1.0, 1
    if top_k is not None and top_k < logits.shape[-1]:
        logits = logits.masked_fill(logits < logits.topk(top_k).values[:, -1:], -torch.inf)
    return (logits / temperature).softmax(-1)


@torch.inference_mode()
def generate(model, ids, new_tokens, context, temperature=1.0, top_k=None):
    for _ in range(new_tokens):
        p = next_token_probs(model(ids[:, -context:])[:, -1], temperature, top_k).double()
        race = p / torch.empty_like(p).exponential_().clamp_min(1e-300)
        ids = torch.cat([ids, race.argmax(-1, keepdim=True)], 1)
    return ids
