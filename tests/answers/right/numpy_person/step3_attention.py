import numpy as np
import torch
from torch import nn

from step2_mask import causal_mask, masked_softmax


def attention(q, k, v, mask):
    return masked_softmax(q @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1]), mask) @ v


class CausalSelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.nh = heads
        self.Wkv = nn.Linear(width, 2 * width)
        self.Wq = nn.Linear(width, width)
        self.Wo = nn.Linear(width, width)

    def forward(self, x):
        B, T, d = x.shape
        flat = x.reshape(B * T, d)
        k, v = torch.hsplit(self.Wkv(flat), 2)
        q, k, v = (torch.concatenate(a.reshape(B, T, d).chunk(self.nh, 2), axis=0) for a in (self.Wq(flat), k, v))
        y = torch.concatenate(attention(q, k, v, causal_mask(T)).chunk(self.nh, 0), axis=2)
        return self.Wo(y.reshape(B * T, d)).reshape(B, T, d)
