import torch


def grouped_attention(q, k, v):
    B, h, T, hs = q.shape
    scores = torch.einsum("bgrtd,bgsd->bgrts", q.reshape(B, k.shape[1], -1, T, hs), k)
    scores *= hs**-0.5
    scores += torch.full((T, T), -1e9).triu(1)
    return torch.einsum("bgrts,bgsd->bgrtd", scores.softmax(-1), v).reshape(B, h, T, hs)


def grouped_layer(x, wq, wk, wv, wo, heads, kv_heads):
    d = x.shape[-1]
    q, k, v = torch.einsum("btd,dnc->bntc", x, torch.cat([wq, wk, wv], 1).view(d, -1, d // heads)).split(
        [heads, kv_heads, kv_heads], 1
    )
    return torch.einsum("bntc,ncd->btd", grouped_attention(q, k, v), wo.reshape(heads, -1, d))
