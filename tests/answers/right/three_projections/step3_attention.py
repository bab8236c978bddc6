import math

from torch import nn

from step2_mask import causal_mask, masked_softmax


def attention(q, k, v, mask):
    scale = math.sqrt(q.size(-1))
    scores = q @ k.transpose(-2, -1) / scale
    weights = masked_softmax(scores, mask)
    return weights @ v


class CausalSelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.n_heads = heads
        self.head_dim = width // heads
        self.wq = nn.Linear(width, width)
        self.wk = nn.Linear(width, width)
        self.wv = nn.Linear(width, width)
        self.wo = nn.Linear(width, width)

    def split(self, t):
        B, T, _ = t.shape
        return t.view(B, T, self.n_heads, self.head_dim).transpose(1, 2)

    def forward(self, x):
        B, T, C = x.shape
        q = self.split(self.wq(x))
        k = self.split(self.wk(x))
        v = self.split(self.wv(x))
        allowed = causal_mask(T).to(x.device)
        out = attention(q, k, v, allowed)
        out = out.transpose(1, 2).contiguous().view(B, T, C)
        return self.wo(out)
