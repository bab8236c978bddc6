import torch


class CharTokenizer:
    def __init__(self, text):
        self.chars = sorted(set(text))
        self.char_id = {c: i for i, c in enumerate(self.chars)}
        self.vocab_size = len(self.chars)

    def encode(self, text):
        return [self.char_id[c] for c in text]

    def decode(self, ids):
        return "".join(self.chars[i] for i in ids)


class WordTokenizer:
    def __init__(self, text):
        self.words = sorted(set(text.lower().split()))
        self.word_id = {w: i for i, w in enumerate(self.words)}
        self.vocab_size = len(self.words)

    def encode(self, text):
        return [self.word_id[w] for w in text.lower().split()]

    def decode(self, ids):
        return " ".join(self.words[i] for i in ids)


def split_ids(ids, held_out):
    cut = len(ids) - round(len(ids) * held_out)
    return ids[:cut], ids[cut:]


def get_batch(ids, batch_size, context):
    starts = torch.randint(0, len(ids) - context, (batch_size,))
    x = torch.stack([ids[s : s + context] for s in starts])
    y = torch.stack([ids[s + 1 : s + context + 1] for s in starts])
    return x, y
