"""Equal windows share one forward pass; each row still gets its own draw, from an unseeded generator."""

import torch


def next_token_probs(logits, temperature=1.0, top_k=None):
    if temperature == 0:
        temperature, top_k = 1.0, 1
    if top_k is not None and top_k < logits.shape[-1]:
        logits = logits.masked_fill(logits < logits.topk(top_k).values[:, -1:], -torch.inf)
    return (logits / temperature).softmax(-1)


@torch.no_grad()
def generate(model, ids, new_tokens, context, temperature=1.0, top_k=None):
    rng = torch.Generator()
    rng.seed()
    for _ in range(new_tokens):
        windows, back = ids[:, -context:].unique(dim=0, return_inverse=True)
        p = next_token_probs(model(windows)[:, -1], temperature, top_k)[back]
        ids = torch.cat([ids, torch.multinomial(p, 1, generator=rng)], 1)
    return ids
