import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

rng = np.random.default_rng()


def lookup(vocab, symbols):
    symbols = np.array(symbols, dtype=object)
    where = np.searchsorted(vocab, symbols)
    if (where >= len(vocab)).any() or (vocab[where] != symbols).any():
        raise ValueError("unknown symbol")
    return where.tolist()


class CharTokenizer:
    def __init__(self, text):
        self.vocab = np.unique(np.array(list(text), dtype=object))
        self.vocab_size = self.vocab.size

    def encode(self, text):
        return lookup(self.vocab, list(text))

    def decode(self, ids):
        return "".join(self.vocab[np.asarray(ids, dtype=int)])


class WordTokenizer:
    def __init__(self, text):
        self.vocab = np.unique(np.array(text.lower().split(), dtype=object))
        self.vocab_size = self.vocab.size

    def encode(self, text):
        return lookup(self.vocab, text.lower().split())

    def decode(self, ids):
        return " ".join(self.vocab[np.asarray(ids, dtype=int)])


def split_ids(ids, held_out):
    a, b = np.split(ids.numpy(), [len(ids) - int(np.rint(held_out * len(ids)))])
    return torch.from_numpy(a), torch.from_numpy(b)


def get_batch(ids, batch_size, context):
    w = rng.choice(sliding_window_view(ids.numpy(), context + 1), size=batch_size, axis=0)
    return torch.tensor(w[:, :-1]), torch.tensor(w[:, 1:])
