"""Byte-level byte-pair encoding.

Ids 0 to 255 are the bytes of a text in UTF-8. `merges` is a list of pairs of ids, in
the order learned: merge number i, from 0, joins its pair into the new id 256 + i.
A merge replaces its pair everywhere, from left to right, so [7, 7, 7] becomes
[256, 7]. Texts are taken whole: there is no splitting into words, and there are no
special tokens. A text may be empty. Leave the lists that you are given unchanged.
"""


def train(text: str, vocab_size: int) -> list[tuple[int, int]]:
    """Learn merges from `text` until there are `vocab_size` ids, the 256 bytes included.

    Each round merges the commonest pair of neighbours, even one that occurs only once.
    Every position counts, so [7, 7, 7] holds (7, 7) twice. Of equally common pairs the
    smallest wins: the lowest first id, then the lowest second id. Stop early when no
    pair is left. `vocab_size` is at least 256.

    >>> train("cdcdabab", 258)
    [(97, 98), (99, 100)]
    """
    raise NotImplementedError


def encode(text: str, merges: list[tuple[int, int]]) -> list[int]:
    """Turn any text into ids. Where merges compete, the one learned earlier goes first.

    >>> encode("abc!", [(98, 99), (97, 98), (256, 33)])
    [97, 258]
    """
    raise NotImplementedError


def decode(ids: list[int], merges: list[tuple[int, int]]) -> str:
    """Turn ids back into text.

    A model can write any ids, so their bytes may not be valid UTF-8. Those become
    U+FFFD, as they do with Python's errors="replace".

    >>> decode([256, 195, 169], [(104, 105)])
    'hié'
    """
    raise NotImplementedError
