import torch


class CharTokenizer:
    def __init__(self, text):
        chars = sorted(list(set(text)))
        self.vocab_size = len(chars)
        stoi = {ch: i for i, ch in enumerate(chars)}
        itos = {i: ch for i, ch in enumerate(chars)}
        self.encode = lambda text: [stoi[c] for c in text]
        self.decode = lambda ids: "".join([itos[i] for i in ids])


class WordTokenizer:
    def __init__(self, text):
        words = sorted(list(set(text.lower().split())))
        self.vocab_size = len(words)
        self.stoi = {w: i for i, w in enumerate(words)}
        self.itos = {i: w for i, w in enumerate(words)}

    def encode(self, text):
        return [self.stoi[w] for w in text.lower().split()]

    def decode(self, ids):
        return " ".join([self.itos[i] for i in ids])


def split_ids(ids, held_out):
    n = int(len(ids) - held_out * len(ids) + 1e-9)
    return ids[:n], ids[n:]


def get_batch(ids, batch_size, context):
    ix = torch.randint(len(ids) - context, (batch_size,))
    x = torch.stack([ids[i : i + context] for i in ix])
    y = torch.stack([ids[i + 1 : i + context + 1] for i in ix])
    return x, y
