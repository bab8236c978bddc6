"""Step 2: keep each position from looking at the future."""

import torch


def causal_mask(size: int) -> torch.Tensor:
    """Return a bool tensor (size, size). Entry [i, j] is True if position i may look at j.

    A position may look at itself and at everything earlier.

    >>> causal_mask(2).tolist()
    [[True, False], [True, True]]
    """
    raise NotImplementedError


def masked_softmax(scores: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Softmax over the last axis of `scores`, among the entries where `mask` is True.

    scores: float (..., T, T), with any leading axes and values from -1e4 to 1e4
    mask:   bool (T, T), not always causal; every row has at least one True
    return: float (..., T, T); hidden weights are zero and each row sums to one

    Leave both arguments unchanged. Gradients must flow back to `scores`.

    >>> masked_softmax(torch.zeros(2, 2), causal_mask(2)).tolist()
    [[1.0, 0.0], [0.5, 0.5]]
    """
    raise NotImplementedError
