import torch


def padding_mask(lengths, size):
    return torch.arange(size) < lengths[:, None]


def padded_attention(q, k, v, real, causal):
    seen = real[:, None, None, :]
    if causal:
        seen = seen & torch.ones(q.size(2), k.size(2), dtype=torch.bool).tril()
    scores = q @ k.mT / q.size(-1) ** 0.5
    return (scores.masked_fill(~seen, torch.finfo(scores.dtype).min).softmax(-1) * seen) @ v


def cross_attention(x, memory, lengths, wq, wk, wv, wo, heads):
    q, k, v = (t.unflatten(-1, (heads, -1)).transpose(1, 2) for t in (x @ wq, memory @ wk, memory @ wv))
    return padded_attention(q, k, v, padding_mask(lengths, memory.size(1)), False).transpose(1, 2).flatten(2) @ wo
