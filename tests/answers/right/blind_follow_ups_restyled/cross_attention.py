import torch


def padding_mask(lengths, size):
    return torch.tensor([[i < n for i in range(size)] for n in lengths.tolist()])


def padded_attention(q, k, v, real, causal):
    out = torch.zeros_like(q)
    for b in range(len(q)):
        for t in range(q.shape[2]):
            keys = [s for s, ok in enumerate(real[b].tolist()) if ok and (s <= t or not causal)]
            if keys:
                scores = torch.einsum("hd,hsd->hs", q[b, :, t], k[b][:, keys]) * q.shape[-1] ** -0.5
                out[b, :, t] = torch.einsum("hs,hsd->hd", scores.softmax(1), v[b][:, keys])
    return out


def cross_attention(x, memory, lengths, wq, wk, wv, wo, heads):
    real, hs = padding_mask(lengths, memory.shape[1]), x.shape[-1] // heads
    out = 0
    for i in range(heads):
        part = slice(i * hs, (i + 1) * hs)
        q, k, v = x @ wq[:, part], memory @ wk[:, part], memory @ wv[:, part]
        out = out + padded_attention(q[:, None], k[:, None], v[:, None], real, False)[:, 0] @ wo[part]
    return out
