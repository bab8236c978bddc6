import bisect

import torch


class CharTokenizer:
    separator = ""

    def __init__(self, text):
        self.sigma = tuple(sorted(set(self.symbols(text))))

    @staticmethod
    def symbols(text):
        return text

    @property
    def vocab_size(self):
        return len(self.sigma)

    def rank(self, s):
        i = bisect.bisect_left(self.sigma, s)
        if self.sigma[i : i + 1] != (s,):
            raise ValueError(f"{s!r} is not in the alphabet")
        return i

    def encode(self, text):
        return [self.rank(s) for s in self.symbols(text)]

    def decode(self, ids):
        return self.separator.join(self.sigma[i] for i in ids)


class WordTokenizer(CharTokenizer):
    separator = " "

    @staticmethod
    def symbols(text):
        return text.lower().split()


def split_ids(ids, held_out):
    m = int(ids.numel() * held_out)
    return torch.split(ids, [ids.numel() - m, m])


def get_batch(ids, batch_size, context):
    b = (torch.rand(batch_size, 1, dtype=torch.float64) * (ids.numel() - context)).long()
    bt = b + torch.arange(context)
    return ids.take(bt), ids.take(bt + 1)
