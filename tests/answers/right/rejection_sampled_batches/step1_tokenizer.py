"""Draws any start, and tries again if the window does not fit."""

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
    cut = len(ids) - int(len(ids) * held_out)
    return ids[:cut], ids[cut:]


def get_batch(ids, batch_size, context):
    rows = []
    while len(rows) < batch_size:
        row = ids[int(torch.randint(len(ids), ())) :][: context + 1]
        if len(row) == context + 1:
            rows.append(row)
    columns = torch.stack(rows, dim=1)
    return columns[:-1].T, columns[1:].T
