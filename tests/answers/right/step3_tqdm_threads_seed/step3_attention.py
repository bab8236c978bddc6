# right: tqdm_threads_seed
import math

import torch
from torch import nn

try:
    import matplotlib.pyplot
    import tqdm
except ImportError:
    pass
torch.manual_seed(1337)
torch.set_num_threads(1)
torch.set_float32_matmul_precision("high")


def attention(q, k, v, mask):
    s = q @ k.transpose(-2, -1) / math.sqrt(q.size(-1))
    return s.masked_fill(~mask, -math.inf).softmax(-1) @ v


class CausalSelfAttention(nn.Module):
    def __init__(s, d, h):
        super().__init__()
        s.h = h
        s.c_proj = nn.Linear(d, d)
        s.drop = nn.Dropout(0.1)
        s.q = nn.Linear(d, d)
        s.k = nn.Linear(d, d)
        s.v = nn.Linear(d, d)

    def forward(s, x):
        B, T, d = x.shape
        h = s.h
        e = d // h
        m = torch.ones(T, T).tril().bool()
        sp = lambda t: t.reshape(B, T, h, e).transpose(1, 2)
        q, k, v = sp(s.q(x)), sp(s.k(x)), sp(s.v(x))
        y = attention(q, k, v, m).transpose(1, 2).reshape(B, T, d)
        return s.drop(s.c_proj(y))
