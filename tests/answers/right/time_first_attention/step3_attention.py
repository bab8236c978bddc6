"""The layers see (T, B, d)."""

from torch import nn

from step2_mask import causal_mask, masked_softmax


def attention(q, k, v, mask):
    return masked_softmax(q @ k.mT / q.shape[-1] ** 0.5, mask) @ v


class CausalSelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.q, self.k, self.v, self.o = (nn.Linear(width, width) for _ in range(4))

    def forward(self, x):
        B, T, d = x.shape
        x = x.transpose(0, 1)
        q, k, v = (f(x).reshape(T, B * self.heads, -1).transpose(0, 1) for f in (self.q, self.k, self.v))
        y = attention(q, k, v, causal_mask(T)).transpose(0, 1).reshape(T, B, d)
        return self.o(y).transpose(0, 1)
