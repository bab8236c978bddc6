"""A spare worker's idle work: pay torch's first-call costs before a check is waiting."""

import io

import torch
from torch import nn

from gptkata.grader.engine.worker import modules, probes, wire


class _Sample(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Embedding(8, 8)
        self.layers = nn.Sequential(nn.LayerNorm(8), nn.Linear(8, 32), nn.GELU(), nn.Linear(32, 8))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        x = self.layers(self.table(ids))
        mixed = (x @ x.transpose(1, 2) / 2).masked_fill(~torch.ones(4, 4, dtype=torch.bool).triu(), 0).softmax(-1)
        return torch.cat((mixed @ x).chunk(2, -1), -1)


def warm_up() -> None:
    ids = torch.randint(8, (2, 4))
    observed = modules.with_gradients(_Sample, {"args": (), "width": 8}, ids, 0)
    probes.with_gradients(nn.functional.cross_entropy, torch.randn(4, 8), ids[0])
    wire.receive(io.BytesIO(wire.encode(observed)))
