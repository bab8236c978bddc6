import torch
from torch import nn

from step4_block import Block


class GPT(nn.Module):
    def __init__(self, vocab_size, context, width, heads, layers):
        super().__init__()
        self.context = context
        self.tok = nn.Embedding(vocab_size, width)
        self.pos = nn.Embedding(context, width)
        self.stack = nn.ModuleList([Block(width, heads) for _ in range(layers)])
        self.norm = nn.LayerNorm(width)
        self.unembed = nn.Linear(width, vocab_size, bias=False)
        self.unembed.weight = self.tok.weight
        self.apply(self.init_module)

    def init_module(self, m):
        if isinstance(m, (nn.Linear, nn.Embedding)):
            nn.init.normal_(m.weight, mean=0.0, std=0.02)
        if isinstance(m, nn.Linear) and m.bias is not None:
            nn.init.zeros_(m.bias)

    def forward(self, ids):
        B, T = ids.shape
        where = torch.arange(T, device=ids.device)
        h = self.tok(ids) + self.pos(where)
        for block in self.stack:
            h = block(h)
        h = self.norm(h)
        return self.unembed(h)
