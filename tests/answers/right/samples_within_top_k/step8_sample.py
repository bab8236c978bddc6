"""Recursive by halves; never calls next_token_probs, and draws among the top k only."""

import torch


def next_token_probs(logits, temperature=1.0, top_k=None):
    if temperature == 0:
        temperature, top_k = 1.0, 1
    if top_k is not None and top_k < logits.shape[-1]:
        logits = logits.masked_fill(logits < logits.topk(top_k).values[:, -1:], -torch.inf)
    return (logits / temperature).softmax(-1)


def generate(model, ids, new_tokens, context, temperature=1.0, top_k=None):
    if new_tokens == 0:
        return ids.clone()
    if new_tokens > 1:
        half = generate(model, ids, new_tokens // 2, context, temperature, top_k)
        return generate(model, half, new_tokens - new_tokens // 2, context, temperature, top_k)
    values, tokens = model(ids[:, -context:])[:, -1].detach().sort(descending=True)
    if temperature == 0:
        return torch.cat([ids, tokens[:, :1]], 1)
    pick = torch.distributions.Categorical(logits=values[:, :top_k] / temperature).sample()
    return torch.cat([ids, tokens.gather(1, pick[:, None])], 1)
