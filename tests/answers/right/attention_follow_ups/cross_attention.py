"""Each query picks out the keys that it may see, so there is no mask on the scores."""

import torch


def padding_mask(lengths, size):
    return torch.tensor([[True] * n + [False] * (size - n) for n in lengths.tolist()])


def padded_attention(q, k, v, real, causal):
    out = torch.zeros_like(q)
    for b in range(len(q)):
        for t in range(q.shape[2]):
            seen = [s for s in range(k.shape[2]) if real[b, s] and not (causal and s > t)]
            if seen:
                logits = torch.einsum("hc,hsc->hs", q[b, :, t], k[b][:, seen]) / q.shape[3] ** 0.5
                out[b, :, t] = torch.einsum("hs,hsc->hc", logits.softmax(1), v[b][:, seen])
    return out


def cross_attention(x, memory, lengths, wq, wk, wv, wo, heads):
    q, k, v = (torch.stack(t.chunk(heads, -1), 1) for t in (x @ wq, memory @ wk, memory @ wv))
    out = padded_attention(q, k, v, padding_mask(lengths, memory.shape[1]), False)
    return torch.einsum("bhtc,hcd->btd", out, wo.unflatten(0, (heads, -1)))
