import torch


def _make(cut, glue):
    class T:
        def __init__(s, text):
            s.v = sorted({*cut(text)})
            s.i = dict(zip(s.v, range(len(s.v))))
            s.vocab_size = len(s.v)

        def encode(s, text):
            return [*map(s.i.__getitem__, cut(text))]

        def decode(s, ids):
            return glue.join(map(s.v.__getitem__, ids))

    return T


CharTokenizer, WordTokenizer = _make(list, ""), _make(lambda t: t.lower().split(), " ")
split_ids = lambda ids, held_out: ids.tensor_split([len(ids) - round(len(ids) * held_out)])


def get_batch(ids, batch_size, context):
    w = (u := ids.unfold(0, context + 1, 1))[torch.randint(len(u), (batch_size,))]
    return w[:, :-1], w[:, 1:]
