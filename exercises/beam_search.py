"""Beam search: look for the likeliest continuations of a prompt.

V is the vocabulary size. A model is any nn.Module that maps int64 ids (B, T) to logits
(B, T, V), for any B and T. It arrives in eval mode.
"""

import torch
from torch import nn


def beam_search(
    model: nn.Module, prompt: torch.Tensor, new_tokens: int, beams: int, end: int | None = None
) -> tuple[torch.Tensor, torch.Tensor]:
    """Continue `prompt` (n,) and return int64 ids (beams, n + new_tokens) and scores (beams,), best first.

    A text's score is the natural log of the probability of its new tokens, with no length
    penalty. The probability itself may be too small for a float32. Each of the `new_tokens`
    steps (one or more) extends every kept text by every token, and keeps the `beams` best
    of them all. Scores never tie. `beams` may be above V: an early step then keeps all
    the candidates that it has, and the last step always has enough.

    A text that generates the id `end` is finished. That token counts in its score, which
    never changes again. At each later step it is one candidate, which competes with the
    others for a place among the `beams`, and is gone for good if it loses. In the result
    it is padded with `end`. An `end` in the prompt finishes nothing.

    >>> after = torch.tensor([[0.1, 0.5, 0.4], [0.3, 0.3, 0.4], [0.9, 0.06, 0.04]])
    >>> model = nn.Embedding.from_pretrained(after.log())  # looks at the last id only
    >>> ids, scores = beam_search(model, torch.tensor([0]), new_tokens=2, beams=2)
    >>> ids.tolist(), scores.exp()
    ([[0, 2, 0], [0, 1, 2]], tensor([0.3600, 0.2000]))
    """
    raise NotImplementedError
