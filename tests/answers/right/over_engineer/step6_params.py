from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Linear:
    fan_in: int
    fan_out: int
    bias: bool = True

    def __int__(self):
        return (self.fan_in + self.bias) * self.fan_out


@dataclass(frozen=True)
class LayerNorm:
    width: int

    def __int__(self):
        return 2 * self.width


def count_parameters(vocab_size, context, width, layers, tied=True):
    block = [LayerNorm(width)] * 2 + [Linear(width, width)] * 4 + [Linear(width, 4 * width), Linear(4 * width, width)]
    rest = [Linear(vocab_size, width, False), Linear(context, width, False), LayerNorm(width)]
    if not tied:
        rest.append(Linear(width, vocab_size, False))
    return layers * sum(map(int, block)) + sum(map(int, rest))
