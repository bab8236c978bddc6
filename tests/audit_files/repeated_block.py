"""One block stands in every layer, dropout ignores the mode, and the tied table keeps its default spread."""

from types import SimpleNamespace

import torch
from torch import nn
from torch.nn import functional as F

args = SimpleNamespace(vocab_size=90, max_seq_len=64, hidden_size=64, num_heads=2, num_layers=3)


class Block(nn.Module):
    def __init__(self, args):
        super().__init__()
        self.heads, self.norm = args.num_heads, nn.LayerNorm(args.hidden_size)
        self.qkv = nn.Linear(args.hidden_size, 3 * args.hidden_size)

    def forward(self, x):
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        y = F.scaled_dot_product_attention(q, k, v, dropout_p=0.1, is_causal=True)
        return x + y.transpose(1, 2).flatten(2)


class TinyGPT(nn.Module):
    def __init__(self, args):
        super().__init__()
        self.wte, self.wpe = (
            nn.Embedding(args.vocab_size, args.hidden_size),
            nn.Embedding(args.max_seq_len, args.hidden_size),
        )
        self.blocks = nn.Sequential(*[Block(args)] * args.num_layers)
        self.ln_f = nn.LayerNorm(args.hidden_size)

    def forward(self, input_ids):
        x = self.blocks(self.wte(input_ids) + self.wpe.weight[: input_ids.size(1)])
        return self.ln_f(x) @ self.wte.weight.T
