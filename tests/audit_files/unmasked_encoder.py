"""Encoder layers that are never given a mask."""

import torch
from torch import nn


class MiniGPT(nn.Module):
    def __init__(self, vocab_size, embed_size=64, num_heads=4, num_layers=2, seq_len=32):
        super().__init__()
        self.embed = nn.Embedding(vocab_size, embed_size)
        self.pos = nn.Parameter(torch.zeros(seq_len, embed_size))
        self.layer = nn.TransformerEncoderLayer(embed_size, num_heads, 128, batch_first=True)
        self.encoder = nn.TransformerEncoder(self.layer, num_layers)
        self.fc = nn.Linear(embed_size, vocab_size)

    def forward(self, x, mask=None):
        return self.fc(self.encoder(self.embed(x) + self.pos[: x.size(1)], mask))


def train(text):
    model = MiniGPT(len(set(text)))
    for x, y in batches(text):
        nn.functional.cross_entropy(model(x).mT, y).backward()
