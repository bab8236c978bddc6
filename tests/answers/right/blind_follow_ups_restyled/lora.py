import torch
import torch.nn.functional as F
from torch import nn


class LoRALinear(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.register_buffer("w0", base.weight.detach().clone())
        self.register_buffer("b0", None if base.bias is None else base.bias.detach().clone())
        for p in base.parameters():
            p.requires_grad = False
        self.rank, self.alpha = rank, alpha
        self.adapter = nn.Sequential(
            nn.Dropout(0.05),
            nn.Linear(base.in_features, rank, bias=False),
            nn.Linear(rank, base.out_features, bias=False),
        )
        nn.init.zeros_(self.adapter[1].weight)

    def forward(self, x):
        out = F.linear(x, self.w0, self.b0)
        out += self.adapter(x * self.alpha) / self.rank
        return out

    def merged(self):
        n_out, n_in = self.w0.shape
        plain = nn.Linear(n_in, n_out)
        delta = torch.einsum("or,ri->oi", self.adapter[2].weight, self.adapter[1].weight)
        plain.weight = nn.Parameter(self.w0 + delta.detach() * self.alpha / self.rank)
        plain.bias.data = torch.zeros(n_out) if self.b0 is None else self.b0.clone()
        return plain
