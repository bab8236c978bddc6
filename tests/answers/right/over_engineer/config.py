from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelConfig:
    width: int
    heads: int = 1
    layers: int = 1
    vocab_size: int = 0
    context: int = 0
    dropout: float = 0.05
    init_std: float = 0.02

    def __post_init__(self):
        if self.width % self.heads:
            raise ValueError("heads must divide width")

    @property
    def head_size(self):
        return self.width // self.heads
