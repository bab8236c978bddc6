from __future__ import annotations

import re
from abc import ABC, abstractmethod
from dataclasses import InitVar, dataclass, field
from typing import NamedTuple

import torch
from torch.utils.data import Dataset, RandomSampler, default_collate


class UnknownSymbol(KeyError):
    pass


class Index(dict):
    def __missing__(self, key):
        raise UnknownSymbol(key)


@dataclass
class BaseTokenizer(ABC):
    text: InitVar[str]
    symbols: list = field(init=False, repr=False)

    def __post_init__(self, text):
        self.symbols = sorted(set(self._split(text)))
        self._index = Index((s, i) for i, s in enumerate(self.symbols))

    @abstractmethod
    def _split(self, text): ...

    def __len__(self):
        return len(self.symbols)

    vocab_size = property(__len__)

    def encode(self, text):
        return [self._index[s] for s in self._split(text)]

    def decode(self, ids):
        return self.JOINER.join(self.symbols[i] for i in ids)


class CharTokenizer(BaseTokenizer):
    JOINER = ""

    def _split(self, text):
        return iter(text)


class WordTokenizer(BaseTokenizer):
    JOINER = " "

    def _split(self, text):
        return re.findall(r"\S+", text.lower())


class Split(NamedTuple):
    train: torch.Tensor
    held: torch.Tensor


class Batch(NamedTuple):
    x: torch.Tensor
    y: torch.Tensor


class Windows(Dataset):
    def __init__(self, ids, context):
        self.ids, self.context = ids, context

    def __len__(self):
        return len(self.ids) - self.context

    def __getitem__(self, i):
        return Batch(self.ids.narrow(0, i, self.context), self.ids.narrow(0, i + 1, self.context))


def split_ids(ids, held_out):
    if not 0 <= held_out <= 1:
        raise ValueError("held_out must be a fraction")
    cut = round(len(ids) * (1 - held_out))
    return Split(ids[:cut], ids[cut:])


def get_batch(ids, batch_size, context):
    data = Windows(ids, context)
    return default_collate([data[i] for i in RandomSampler(data, replacement=True, num_samples=batch_size)])
