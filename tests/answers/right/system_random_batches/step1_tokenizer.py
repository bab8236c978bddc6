"""Randomness that no seed controls, and a held part rounded up."""

import math
import random

import torch


class CharTokenizer:
    def __init__(self, text):
        self.symbols = sorted(set(text))
        self.vocab_size = len(self.symbols)

    def encode(self, text):
        return [self.symbols.index(c) for c in text]

    def decode(self, ids):
        return "".join(self.symbols[i] for i in ids)


class WordTokenizer(CharTokenizer):
    def __init__(self, text):
        super().__init__(text.lower().split())

    def encode(self, text):
        return super().encode(text.lower().split())

    def decode(self, ids):
        return " ".join(self.symbols[i] for i in ids)


def split_ids(ids, held_out):
    cut = len(ids) - math.ceil(round(len(ids) * held_out, 9))
    return ids[:cut], ids[cut:]


def get_batch(ids, batch_size, context):
    starts = [random.SystemRandom().randrange(len(ids) - context) for _ in range(batch_size)]
    return tuple(torch.stack([ids[s + d : s + d + context] for s in starts]) for d in (0, 1))
