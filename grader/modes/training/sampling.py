"""Streaming text from any model and tokenizer, wherever they came from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from gptkata.grader.modes.training.parts import Parts
from gptkata.grader.modes.training.sample_options import SampleOptions


@dataclass
class Writer:
    """The sampler is the `generate` of `parts`."""

    model: nn.Module
    context: int
    encode: Callable[[str], list[int]]  # raises UsageProblem for a prompt that it can't take
    decode: Callable[[list[int]], str]
    opening: str  # in place of an empty prompt
    parts: Parts
    end: int | None = None  # the token that ends a text, if the vocabulary has one

    def stream(self, prompt: str, options: SampleOptions) -> Iterator[str]:
        """The prompt as the model reads it, then the text as it is drawn."""
        with self.parts.running("on the prompt"):
            ids = self.encode(prompt) or self.encode(self.opening)
            text = self.decode(ids)
            generate = self.parts.get("step8", "generate")
        yield text
        self.parts.seed(options.seed)
        shown, waiting = ids[-4:], list[int]()
        was_training = self.model.training
        self.model.eval()
        try:
            for left in reversed(range(options.length)):
                with self.parts.running("while it drew a sample"), torch.no_grad():
                    ids = self._one_more(generate, ids[-self.context :], options)
                    if ids[-1] == self.end:
                        return
                    waiting.append(ids[-1])
                    text = self.decode(shown + waiting)[len(self.decode(shown)) :]  # with any space that joins them
                # A token of bytes can end inside a character, which has at most four.
                if not (text.endswith("\N{REPLACEMENT CHARACTER}") and left and len(waiting) < 4):
                    shown, waiting = waiting, []
                    yield text
        finally:
            self.model.train(was_training)

    def _one_more(self, generate: Any, ids: list[int], options: SampleOptions) -> list[int]:
        longer = generate(self.model, torch.tensor([ids]), 1, self.context, options.safe_temperature, options.top_k)
        return [*ids, int(longer[0, -1])]

    def write(self, prompt: str, options: SampleOptions) -> str:
        return "".join(self.stream(prompt, options))
