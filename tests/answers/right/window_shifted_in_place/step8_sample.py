"""Reuses one window buffer, so the tensors the model saw change afterwards."""

import torch


def next_token_probs(logits, temperature=1.0, top_k=None):
    if temperature == 0:
        temperature, top_k = 1.0, 1
    if top_k is not None and top_k < logits.shape[-1]:
        logits = logits.masked_fill(logits < logits.topk(top_k).values[:, -1:], -torch.inf)
    return (logits / temperature).softmax(-1)


@torch.no_grad()
def generate(model, ids, new_tokens, context, temperature=1.0, top_k=None):
    n = ids.shape[1]
    out = torch.cat([ids, ids.new_full((len(ids), new_tokens), -1)], 1)
    window = ids[:, -context:].clone()
    for t in range(n, n + new_tokens):
        cdf = next_token_probs(model(window)[:, -1], temperature, top_k).double().cumsum(-1)
        u = torch.rand(len(ids), 1, dtype=torch.float64)
        out[:, t] = torch.searchsorted(cdf / cdf[:, -1:], u, right=True)[:, 0]
        if window.shape[1] < context:
            window = torch.cat([window, out[:, t : t + 1]], 1)
        else:
            window[:, :-1] = window[:, 1:].clone()
            window[:, -1] = out[:, t]
    return out
