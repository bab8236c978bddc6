import torch
import torch.nn.functional as F
from torch import nn


class LoRALinear(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.register_buffer("frozen", base.weight.detach().clone())
        self.register_buffer("offset", None if base.bias is None else base.bias.detach().clone())
        self.widen = nn.Linear(rank, base.out_features, bias=False)
        self.narrow = nn.Parameter(torch.zeros(base.in_features, rank))
        self.drop = nn.Dropout(0.05)
        self.rank, self.alpha = rank, alpha

    def forward(self, x):
        extra = self.widen(self.drop(x) @ self.narrow) * self.alpha / self.rank
        return F.linear(x, self.frozen, self.offset) + extra

    def merged(self):
        change = torch.einsum("or,ir->oi", self.widen.weight, self.narrow) * (self.alpha / self.rank)
        plain = nn.Linear(self.frozen.size(1), self.frozen.size(0), bias=self.offset is not None)
        plain.weight.data = self.frozen + change.detach()
        if self.offset is not None:
            plain.bias.data = self.offset.clone()
        return plain
