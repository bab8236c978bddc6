import torch
from torch import nn

from step4_block import Block


class GPT(nn.Module):
    def __init__(self, vocab_size, context, width, heads, layers):
        super().__init__()
        self.places = nn.Parameter(0.02 * torch.randn(context, width))
        self.words = nn.Parameter(0.02 * torch.randn(vocab_size, width))
        self.stack = nn.ModuleList(Block(width, heads) for _ in range(layers))
        self.final = nn.LayerNorm(width)
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.normal_(module.weight, 0, 0.02)
                nn.init.zeros_(module.bias)

    def forward(self, ids):
        x = self.words[ids] + self.places[: ids.shape[1]]
        for block in self.stack:
            x = block(x)
        return self.final(x) @ self.words.T
