"""PyTorch's own encoder layers, post-norm, sinusoids, and sizes from the command line."""

import argparse
import math

import torch
from torch import nn


class Sinusoids(nn.Module):
    def __init__(self, d_model, max_len=5000):
        super().__init__()
        angle = torch.arange(max_len)[:, None] * torch.exp(-math.log(1e4) * torch.arange(0, d_model, 2) / d_model)
        self.register_buffer("table", torch.stack([angle.sin(), angle.cos()], -1).flatten(1))

    def forward(self, x):
        return x + self.table[: x.size(1)]


class TextModel(nn.Module):
    def __init__(self, ntoken, d_model, nhead, nlayers):
        super().__init__()
        self.embedding, self.positions = nn.Embedding(ntoken, d_model), Sinusoids(d_model)
        layer = nn.TransformerEncoderLayer(d_model, nhead, 2 * d_model, batch_first=True)
        self.stack = nn.TransformerEncoder(layer, nlayers)
        self.head = nn.Linear(d_model, ntoken)

    def forward(self, src):
        mask = nn.Transformer.generate_square_subsequent_mask(src.size(1))
        return self.head(self.stack(self.positions(self.embedding(src)), mask=mask))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus")
    parser.add_argument("--d-model", type=int, default=64)
    parser.add_argument("--heads", type=int, default=4)
    args = parser.parse_args()
    words = open(args.corpus).read().split()
    model = TextModel(len(set(words)), args.d_model, args.heads, 2).to("mps")
    print(model)


main()
