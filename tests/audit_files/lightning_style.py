"""A framework that need not be installed, side-by-side sublayers, ALiBi, and a mask that the caller passes."""

import pytorch_lightning as pl
import torch
from jaxtyping import Float
from torch import Tensor, nn


class Parallel(nn.Module):
    def __init__(self, embed_dim, num_heads):
        super().__init__()
        self.num_heads, self.norm = num_heads, nn.LayerNorm(embed_dim)
        self.qkv, self.proj = nn.Linear(embed_dim, 3 * embed_dim), nn.Linear(embed_dim, embed_dim)
        self.mlp = nn.Sequential(nn.Linear(embed_dim, 3 * embed_dim), nn.GELU(), nn.Linear(3 * embed_dim, embed_dim))

    def forward(self, x: Float[Tensor, "b t d"], mask):
        q, k, v = (t.unflatten(-1, (self.num_heads, -1)).transpose(1, 2) for t in self.qkv(self.norm(x)).chunk(3, -1))
        steps = torch.arange(x.size(1))
        slopes = 0.5 ** torch.arange(1, self.num_heads + 1)[:, None, None]
        scores = (
            torch.matmul(q, k.transpose(-1, -2)) / torch.sqrt(torch.tensor(q.size(-1)))
            - slopes * (steps[:, None] - steps).abs()
        )
        if mask is not None:
            scores = scores.masked_fill(mask == 0, -1e9)
        return x + self.proj(torch.matmul(scores.softmax(-1), v).transpose(1, 2).flatten(2)) + self.mlp(self.norm(x))


class LitGPT(pl.LightningModule):
    def __init__(self, vocab_size, embed_dim=60, num_heads=5, depth=2, lr=1e-3):
        super().__init__()
        self.save_hyperparameters()
        self.embed = nn.Embedding(self.hparams.vocab_size, embed_dim)
        self.blocks = nn.ModuleList(Parallel(embed_dim, num_heads) for _ in range(depth))
        self.head = nn.Sequential(nn.LayerNorm(embed_dim), nn.Linear(embed_dim, vocab_size))

    def forward(self, x, mask=None):
        x = self.embed(x)
        for block in self.blocks:
            x = block(x, mask)
        return self.head(x).log_softmax(-1)

    def training_step(self, batch, index):
        x, y = batch
        return nn.functional.nll_loss(self(x, torch.ones(x.size(1), x.size(1)).tril()).mT, y)
