"""The groups get an axis of their own, so keys and values are never copied."""

import torch


def grouped_attention(q, k, v):
    batch, heads, length, size = q.shape
    q = q.reshape(batch, k.shape[1], -1, length, size)
    logits = torch.einsum("bgrqc,bgkc->bgrqk", q, k) * size**-0.5
    index = torch.arange(length)
    logits = torch.where(index[:, None] >= index, logits, -1e30)
    return torch.einsum("bgrqk,bgkc->bgrqc", logits.softmax(-1), v).flatten(1, 2)


def grouped_layer(x, wq, wk, wv, wo, heads, kv_heads):
    def project(weight, count):
        return torch.stack([x @ columns for columns in weight.chunk(count, 1)], 1)

    mixed = grouped_attention(project(wq, heads), project(wk, kv_heads), project(wv, kv_heads))
    return torch.cat(mixed.unbind(1), -1) @ wo
