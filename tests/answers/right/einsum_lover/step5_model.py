from functools import reduce

import torch
from torch import einsum, nn

from step4_block import Block


class GPT(nn.Module):
    def __init__(self, vocab_size, context, width, heads, layers):
        super().__init__()
        self.W_pos = nn.Parameter(0.02 * torch.randn(1, context, width))
        self.W_E = nn.Parameter(0.02 * torch.randn(vocab_size, width))
        self.N = nn.LayerNorm(width)
        self.L = nn.ModuleList(Block(width, heads) for _ in range(layers))
        for name, m in self.named_modules():
            if isinstance(m, nn.Linear):
                sigma = 0.02 / (2 * layers) ** 0.5 if name.endswith(("W_O", "W_out")) else 0.02
                m.weight = nn.Parameter(sigma * torch.randn_like(m.weight))
                m.bias = nn.Parameter(torch.zeros_like(m.bias))

    def forward(self, ids):
        delta = nn.functional.one_hot(ids, len(self.W_E)).to(self.W_E.dtype)
        x = einsum("btv,vd->btd", delta, self.W_E) + self.W_pos[:, : ids.shape[1]]
        return einsum("btd,vd->btv", self.N(reduce(lambda h, f: f(h), self.L, x)), self.W_E)
