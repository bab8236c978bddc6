"""Heads in a plain list, no scale, and a softmax at the end."""

import torch


class Head(torch.nn.Module):
    def __init__(self, n_in, n_out):
        super().__init__()
        self.wq, self.wk, self.wv = (torch.nn.Parameter(torch.randn(n_in, n_out) / 8) for _ in range(3))

    def forward(self, x):
        scores = (x @ self.wq) @ (x @ self.wk).permute(0, 2, 1)
        return torch.softmax(torch.where(torch.ones_like(scores).tril() > 0, scores, -1e30), 2) @ (x @ self.wv)


class Model(torch.nn.Module):
    def __init__(self, n_chars=30, embedding_dim=32, block_size=10):
        super().__init__()
        self.chars, self.places = (
            torch.nn.Embedding(n_chars, embedding_dim),
            torch.nn.Embedding(block_size, embedding_dim),
        )
        self.heads = [Head(embedding_dim, embedding_dim // 2) for _ in range(2)]
        self.last = torch.nn.Linear(embedding_dim, n_chars)

    def forward(self, x):
        x = self.chars(x) + self.places.weight[: x.shape[1]]
        x = x + torch.cat([head(x) for head in self.heads], 2)
        return torch.softmax(self.last(x), -1)


criterion = torch.nn.CrossEntropyLoss()
