"""A text as ids, cut into batches."""

import tempfile
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from gptkata.grader.modes.training.parts import Parts
from gptkata.grader.modes.training.presets import Level, Plan
from gptkata.grader.modes.training.texts import Text, joined, symbols_in

MAX_IDS_IN_MEMORY = 4_000_000
MEASURED_TOKENS = 16_384  # a reported loss is over about this many
Batch = tuple[torch.Tensor, torch.Tensor]


def _looked_up(text: Text, level: Level, tokenizer: Any) -> Iterator[np.ndarray]:
    """The tokenizer numbers each symbol once, and a table does the rest."""
    ids = tokenizer.encode(joined(text.symbols, level))
    if level == "word":
        id_of = dict(zip(text.symbols, ids, strict=True))
        for piece in text.pieces():
            yield np.fromiter(map(id_of.__getitem__, symbols_in(piece, level)), np.uint16)
    else:
        table = np.zeros(ord(text.symbols[-1]) + 1, np.uint16)
        table[list(map(ord, text.symbols))] = ids
        for piece in text.pieces():
            yield table[np.frombuffer(piece.encode("utf-32-le"), "<u4")]


class _IdsOnDisk:
    """Slices like a tensor. As one, 100 MB of text would take 800 MB."""

    def __init__(self, pieces: Iterator[np.ndarray]) -> None:
        self.file = tempfile.TemporaryFile()
        weakref.finalize(self, self.file.close)
        self.file.writelines(piece.tobytes() for piece in pieces)

    def __getitem__(self, span: slice) -> torch.Tensor:
        self.file.seek(2 * span.start)
        stored = np.frombuffer(self.file.read(2 * (span.stop - span.start)), np.uint16)
        return torch.from_numpy(stored.astype(np.int64))


class Corpus:
    def __init__(self, text: Text, plan: Plan, parts: Parts) -> None:
        self.parts, self.batch_size, self.context = parts, plan.recipe.batch_size, plan.shape.context
        self.tokenizer = parts.tokenizer(text.symbols, plan.level)
        self.on_disk = text.length > MAX_IDS_IN_MEMORY
        held_out = plan.held_out if int(text.length * plan.held_out) > self.context + 1 else 0
        self.ids: torch.Tensor | _IdsOnDisk
        if self.on_disk:
            self.ids = _IdsOnDisk(_looked_up(text, plan.level, self.tokenizer))
            self.train_length = text.length - int(text.length * held_out)
        else:
            encoded = [np.array(self.tokenizer.encode(piece), np.int64) for piece in text.pieces() if piece]
            self.ids = ids = torch.from_numpy(np.concatenate(encoded))
            self.train = parts.get("step1", "split_ids")(ids, held_out)[0] if held_out else ids
            self.train_length = len(self.train)
        self.train_batches = self._spread_over(0, self.train_length)
        self.held_out_batches = self._spread_over(self.train_length, text.length) if held_out else []

    def _windows(self, starts: list[int]) -> Batch:
        rows = torch.stack([self.ids[start : start + self.context + 1] for start in starts])
        return rows[:, :-1].contiguous(), rows[:, 1:].contiguous()

    def _spread_over(self, start: int, stop: int) -> list[Batch]:
        """Evenly spaced windows: the same for every seed, so that losses can be compared."""
        batches = max(1, min(MEASURED_TOKENS, 8 * (stop - start)) // (self.batch_size * self.context))
        starts = np.linspace(start, stop - self.context - 1, batches * self.batch_size).round().astype(int)
        return [self._windows(row) for row in starts.reshape(batches, -1).tolist()]

    def random_batch(self) -> Batch:
        if self.on_disk:
            return self._windows(torch.randint(self.train_length - self.context, (self.batch_size,)).tolist())
        x, y = self.parts.get("step1", "get_batch")(self.train, self.batch_size, self.context)
        return x, y
