import numpy as np
import torch
from torch import nn

from step4_block import Block


def gaussian(*shape):
    return torch.from_numpy(np.random.normal(0, 0.02, shape).astype(np.float32))


class GPT(nn.Module):
    def __init__(self, vocab_size, context, width, heads, layers):
        super().__init__()
        self.wte = nn.Embedding.from_pretrained(gaussian(vocab_size, width), freeze=False)
        self.wpe = nn.Embedding.from_pretrained(gaussian(context, width), freeze=False)
        self.h = nn.ModuleList([Block(width, heads) for _ in range(layers)])
        self.ln = nn.LayerNorm(width)
        for m in self.h.modules():
            if type(m) is nn.Linear:
                m.load_state_dict({"weight": gaussian(*m.weight.shape), "bias": torch.zeros(m.out_features)})

    def forward(self, ids):
        x = self.wte(ids) + self.wpe.weight[np.newaxis, : ids.shape[1]]
        for block in self.h:
            x = block(x)
        return nn.functional.linear(self.ln(x), self.wte.weight)
