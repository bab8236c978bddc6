"""Head h owns channels h, h + heads, ...: still an equal share."""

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
        q, k, v = (f(x).view(B, T, -1, self.heads).permute(0, 3, 1, 2) for f in (self.q, self.k, self.v))
        return self.o(attention(q, k, v, causal_mask(T)).permute(0, 2, 3, 1).reshape(B, T, d))
