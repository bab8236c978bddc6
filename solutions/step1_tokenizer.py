"""Step 1: turn text into ids, and ids into training batches."""

import torch


class CharTokenizer:
    def __init__(self, text: str) -> None:
        self.chars = sorted(set(text))
        self.id_of = {char: i for i, char in enumerate(self.chars)}
        self.vocab_size = len(self.chars)

    def encode(self, text: str) -> list[int]:
        return [self.id_of[char] for char in text]

    def decode(self, ids: list[int]) -> str:
        return "".join(self.chars[i] for i in ids)


class WordTokenizer:
    def __init__(self, text: str) -> None:
        self.words = sorted(set(text.lower().split()))
        self.id_of = {word: i for i, word in enumerate(self.words)}
        self.vocab_size = len(self.words)

    def encode(self, text: str) -> list[int]:
        return [self.id_of[word] for word in text.lower().split()]

    def decode(self, ids: list[int]) -> str:
        return " ".join(self.words[i] for i in ids)


def split_ids(ids: torch.Tensor, held_out: float) -> tuple[torch.Tensor, torch.Tensor]:
    cut = len(ids) - int(len(ids) * held_out)
    return ids[:cut], ids[cut:]


def get_batch(ids: torch.Tensor, batch_size: int, context: int) -> tuple[torch.Tensor, torch.Tensor]:
    starts = torch.randint(len(ids) - context, (batch_size, 1))
    windows = starts + torch.arange(context)  # (B, T)
    return ids[windows], ids[windows + 1]
