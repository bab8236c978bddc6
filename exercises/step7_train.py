"""Step 7: the loss, one training step, and evaluation.

B is the batch, T the number of positions and V the vocabulary size. A model is any
nn.Module that maps int64 ids (B, T) to logits (B, T, V).
"""

from collections.abc import Sequence

import torch
from torch import nn


def next_token_loss(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Return the mean cross-entropy over all positions, as a scalar that can be backpropagated.

    logits:  float (B, T, V), with values from -1e3 to 1e3
    targets: int64 (B, T), already shifted: targets[b, t] is the answer for logits[b, t]

    >>> next_token_loss(torch.zeros(1, 2, 4), torch.tensor([[0, 3]]))  # ln 4
    tensor(1.3863)
    """
    raise NotImplementedError


def train_step(model: nn.Module, optimizer: torch.optim.Optimizer, x: torch.Tensor, y: torch.Tensor) -> float:
    """Make one update on inputs `x` and targets `y`, each (B, T).

    `optimizer` makes the update from the gradient of this batch's loss alone, however
    many steps came before; clipping its norm at 1 is optional. The model arrives in
    training mode. Return the loss from before the update, as a Python float: about
    4.54 for a new GPT with V = 94. Repeated on one batch, it must drive the loss to 0.
    """
    raise NotImplementedError


def evaluate(model: nn.Module, batches: Sequence[tuple[torch.Tensor, torch.Tensor]]) -> float:
    """Return the mean loss over a list of (x, y) pairs of one shape, as a Python float.

    Run the model in eval mode and with no gradients, then put it back in the mode it
    came in. Batches with losses 1.0, 2.0 and 6.0 give 3.0.
    """
    raise NotImplementedError
