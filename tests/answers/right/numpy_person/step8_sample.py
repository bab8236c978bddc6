import numpy as np
import torch

rng = np.random.default_rng()


def next_token_probs(logits, temperature=1.0, top_k=None):
    z = logits.detach().numpy().astype(np.float64)
    if temperature == 0:
        p = (z == z.max(axis=1, keepdims=True)).astype(float)
    else:
        p = np.exp((z - z.max(axis=1, keepdims=True)) / temperature)
        if top_k is not None:
            np.put_along_axis(p, np.argsort(-z, axis=1)[:, top_k:], 0, axis=1)
    return torch.as_tensor(p / p.sum(axis=1, keepdims=True), dtype=logits.dtype)


def generate(model, ids, new_tokens, context, temperature=1.0, top_k=None):
    B, n = ids.shape
    out = np.zeros((B, n + new_tokens), dtype=np.int64)
    out[:, :n] = ids.numpy()
    for t in range(n, n + new_tokens):
        logits = model(torch.from_numpy(out[:, max(0, t - context) : t]))[:, -1]
        cdf = next_token_probs(logits, temperature, top_k).numpy().astype(float).cumsum(axis=1)
        out[:, t] = (cdf / cdf[:, -1:] <= rng.random((B, 1))).sum(axis=1)
    return torch.from_numpy(out)
