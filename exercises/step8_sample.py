"""Step 8: sample text from a model.

B is the batch and V the vocabulary size. A model is any nn.Module that maps int64
ids (B, T) to logits (B, T, V).
"""

import torch
from torch import nn


def next_token_probs(logits: torch.Tensor, temperature: float = 1.0, top_k: int | None = None) -> torch.Tensor:
    """Turn logits (B, V) into probabilities (B, V), leaving `logits` unchanged.

    A temperature below 1 sharpens each row and one above 1 flattens it: at 0.5 the
    gaps between logits double. Temperature 0 is greedy: the largest logit gets
    probability 1. With `top_k`, only the k largest logits of each row keep any
    probability; a `top_k` above V keeps everything. Each row sums to one. Logits may
    be anywhere from -1e3 to 1e3, before a temperature as low as 0.05, and no
    two in a row are equal.

    >>> next_token_probs(torch.tensor([[0.0, 1.0, 2.0]]), top_k=2)
    tensor([[0.0000, 0.2689, 0.7311]])
    """
    raise NotImplementedError


def generate(
    model: nn.Module,
    ids: torch.Tensor,
    new_tokens: int,
    context: int,
    temperature: float = 1.0,
    top_k: int | None = None,
) -> torch.Tensor:
    """Continue each row of `ids` (B, n), and return int64 (B, n + new_tokens), prompt included.

    Each new token is a fresh random draw, for each row on its own, from the
    probabilities that the model gives for what comes next. The model sees the last
    `context` ids, or all of them while there are fewer; the prompt may be longer than
    that. The model arrives in eval mode, and `new_tokens` may be 0.

    With a model that always predicts its last id plus one, [[3, 4]] and two new
    tokens give [[3, 4, 5, 6]].
    """
    raise NotImplementedError
