"""A classifier on top of a transformer: pool each padded sequence into one vector.

`hidden` is (B, T, d). `mask` is bool (B, T), True at real tokens. Padding may be on
the right, the left or both, and its hidden states are finite but otherwise arbitrary.
Every function leaves its arguments unchanged and lets gradients through.
"""

import torch


def mean_pool(hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Average each row's real tokens, giving (B, d).

    A row with none gives zeros, and puts no NaN in the gradient.

    >>> mean_pool(torch.tensor([[[1.0], [3.0], [9.0]]]), torch.tensor([[True, True, False]]))
    tensor([[2.]])
    """
    raise NotImplementedError


def last_token(hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Take each row's last real token, giving (B, d). Every row has at least one.

    >>> last_token(torch.tensor([[[1.0], [3.0], [9.0]]]), torch.tensor([[True, True, False]]))
    tensor([[3.]])
    """
    raise NotImplementedError


def classify(
    hidden: torch.Tensor, mask: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, pooling: str
) -> torch.Tensor:
    """Give logits (B, C) for C classes, ready for cross-entropy.

    `pooling` is "mean" or "last". One linear layer follows it, with `weight` (C, d)
    and `bias` (C,). Every row has at least one real token.
    """
    raise NotImplementedError
