"""Its own generator, seeded once; draws the ends of windows."""

import torch

GENERATOR = torch.Generator().manual_seed(1337)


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
    cut = len(ids) - int(len(ids) * held_out)
    return ids[:cut], ids[cut:]


def get_batch(ids, batch_size, context):
    ends = torch.randint(context, len(ids), (batch_size, 1), generator=GENERATOR)
    window = ids[ends + torch.arange(-context, 1)]
    return window[:, :-1], window[:, 1:]
