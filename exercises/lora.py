"""LoRA: fine-tune a frozen linear layer through a low-rank update."""

import torch
from torch import nn


class LoRALinear(nn.Module):
    """Wrap `base`, so that its weight W (out, in) acts as W + (alpha / rank) * B @ A.

    A is (rank, in) and B is (out, rank). They are the only parameters that require
    gradients: the base's weight and bias are frozen and keep their values, and the base
    may have no bias. A and B may have any names, lie either way round, and be
    nn.Parameters or nn.Linear layers. One starts at zero and the other at random, so
    that a new layer gives what `base` gives and can still learn. Keep `base` or a copy.

    >>> layer = LoRALinear(nn.Linear(100, 50), rank=4, alpha=8.0)
    >>> sum(p.numel() for p in layer.parameters() if p.requires_grad)
    600
    """

    def __init__(self, base: nn.Linear, rank: int, alpha: float) -> None:
        raise NotImplementedError

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """Map (..., in) to (..., out).

        Gradients reach A, B and x. Dropout is optional, and off in eval mode.
        """
        raise NotImplementedError

    def merged(self) -> nn.Linear:
        """Return a new, plain nn.Linear that gives what this layer now gives.

        This layer and its base stay as they are. The new layer may share their bias.
        """
        raise NotImplementedError
