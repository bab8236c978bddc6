from step2_mask import causal_mask
from step3_attention import attention


def grouped_attention(q, k, v):
    group = q.size(1) // k.size(1)
    return attention(q, k.repeat_interleave(group, 1), v.repeat_interleave(group, 1), causal_mask(q.size(2)))


def grouped_layer(x, wq, wk, wv, wo, heads, kv_heads):
    B, T, d = x.shape
    q, k, v = ((x @ w).view(B, T, -1, d // heads).transpose(1, 2) for w in (wq, wk, wv))
    return grouped_attention(q, k, v).transpose(1, 2).reshape(B, T, d) @ wo
