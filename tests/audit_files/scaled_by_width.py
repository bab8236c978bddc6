"""Downloads its text, holds a baseline too, and asks for a prompt."""

import urllib.request

import torch
import torch.nn as nn
from tqdm import tqdm

urllib.request.urlretrieve("https://example.invalid/plays.txt", "plays.txt")
chars = sorted(set(open("plays.txt").read()))
V, T, C, H = len(chars), 16, 64, 4


class Bigram(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(V, V)

    def forward(self, idx):
        return self.table(idx)


class Head(nn.Module):
    def __init__(self):
        super().__init__()
        self.q, self.k, self.v = nn.Linear(C, C // H), nn.Linear(C, C // H), nn.Linear(C, C // H)

    def forward(self, x):
        _, t, c = x.shape
        wei = self.q(x) @ self.k(x).transpose(1, 2) * c**-0.5
        return wei.masked_fill(torch.ones(t, t).tril() == 0, -torch.inf).softmax(-1) @ self.v(x)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.tok, self.pos = nn.Embedding(V, C), nn.Embedding(T, C)
        self.heads = nn.ModuleList(Head() for _ in range(H))
        self.out = nn.Sequential(nn.LayerNorm(C), nn.Linear(C, V))

    def forward(self, idx):
        x = self.tok(idx) + self.pos(torch.arange(idx.shape[1]))
        return self.out(x + torch.cat([head(x) for head in self.heads], -1))

    def generate(self, idx, steps):
        for _ in tqdm(range(steps)):
            idx = torch.cat([idx, self(idx)[:, -1].softmax(-1).multinomial(1)], 1)
        return idx


net, baseline = Net(), Bigram()
print(net.generate(torch.tensor([[chars.index(c) for c in input("Prompt: ")]]), 100))
