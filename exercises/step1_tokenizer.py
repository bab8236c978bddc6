"""Step 1: turn text into ids, and ids into training batches."""

import torch


class CharTokenizer:
    """One token per character: case, spaces and newlines all count.

    `vocab_size` is the number of distinct symbols in `text`. Ids run from 0 and
    follow those symbols in sorted order. Each tokenizer has its own vocabulary.
    Encoding a symbol that is not in it raises KeyError or ValueError.

    >>> tokenizer = CharTokenizer("hello")
    >>> tokenizer.vocab_size, tokenizer.encode("hole"), tokenizer.decode([1, 0])
    (4, [1, 3, 2, 0], 'he')
    """

    def __init__(self, text: str) -> None:
        raise NotImplementedError

    def encode(self, text: str) -> list[int]:
        raise NotImplementedError

    def decode(self, ids: list[int]) -> str:
        raise NotImplementedError


class WordTokenizer:
    """The same, with one token per word.

    Text is lower-cased and split on any white space, so punctuation stays part of
    its word. Decoding joins the words with one space.

    >>> tokenizer = WordTokenizer("The cat  saw the dog")
    >>> tokenizer.vocab_size, tokenizer.encode("THE dog"), tokenizer.decode([0, 2])
    (4, [3, 1], 'cat saw')
    """

    def __init__(self, text: str) -> None:
        raise NotImplementedError

    def encode(self, text: str) -> list[int]:
        raise NotImplementedError

    def decode(self, ids: list[int]) -> str:
        raise NotImplementedError


def split_ids(ids: torch.Tensor, held_out: float) -> tuple[torch.Tensor, torch.Tensor]:
    """Split a 1-D int64 tensor into (train, held), in order and with no overlap.

    `held` is the last fraction `held_out` of the ids, rounded either way, and
    `train` is all the rest. With a fraction of 0, `held` is empty.

    >>> split_ids(torch.arange(5), 0.4)
    (tensor([0, 1, 2]), tensor([3, 4]))
    """
    raise NotImplementedError


def get_batch(ids: torch.Tensor, batch_size: int, context: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Draw random windows of `ids`. Return (x, y), each int64 and (batch_size, context).

    A row of `x` is a run of consecutive ids, and the same row of `y` is that run one
    token later. Every row of every call is a fresh draw, and any window that fits can
    come up, even when only one does. Use any source of randomness.

    >>> x, y = get_batch(torch.tensor([7, 8, 9]), 2, 2)
    >>> x.tolist(), y.tolist()
    ([[7, 8], [7, 8]], [[8, 9], [8, 9]])
    """
    raise NotImplementedError
