"""A mixture of experts: each token goes through k of E feed-forward layers.

N is the number of tokens, and 1 <= k <= E. No two of a token's logits are equal.
There is no noise and no limit on how many tokens an expert takes. Every function
leaves its arguments unchanged and lets gradients through, to the router too.
"""

import torch
from torch import nn


def route(logits: torch.Tensor, k: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Choose each token's k best experts from logits (N, E), and return (weights, chosen).

    Both are (N, k), best first. `chosen` holds int64 expert numbers. `weights` are the
    softmax probabilities of the chosen experts, rescaled so that each row sums to one.

    >>> route(torch.tensor([[1.0, 0.0, 2.0]]), 2)
    (tensor([[0.7311, 0.2689]]), tensor([[2, 0]]))
    """
    raise NotImplementedError


def mixture(x: torch.Tensor, router: nn.Linear, experts: nn.ModuleList, k: int) -> torch.Tensor:
    """Map x (B, T, d) to (B, T, d): for each token, the weighted sum of its k experts' outputs.

    `router` maps (..., d) to logits (..., E), and each expert maps (..., d) to (..., d).
    Call an expert only on the tokens that chose it, which may be none: that is the saving.
    """
    raise NotImplementedError


def balance_loss(logits: torch.Tensor, k: int) -> torch.Tensor:
    """The loss that keeps the experts evenly used, as a tensor with no axes, from logits (N, E).

    It is E times the sum, over the experts, of share times probability. An expert's
    share is its fraction of all N * k choices. Its probability is the mean, over all
    tokens, of the softmax over all E logits. Even use gives 1, for any k.

    >>> balance_loss(torch.tensor([[2.0, 1.0, 0.0], [2.0, 0.0, 1.0]]), 2)
    tensor(1.2489)
    """
    raise NotImplementedError
