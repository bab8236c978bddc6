"""Cross-entropy by hand, with ignored positions and label smoothing."""

import torch


def cross_entropy(
    logits: torch.Tensor, targets: torch.Tensor, ignore_index: int = -100, label_smoothing: float = 0.0
) -> torch.Tensor:
    """Return the mean cross-entropy in nats, as a scalar tensor that can be backpropagated.

    logits:  float (..., V), with one or more leading axes and values from -1e3 to 1e3
    targets: int64 (...), each a class below V or else `ignore_index`

    A position whose target is `ignore_index` takes no part: the mean is over the other
    positions, and there is at least one. `ignore_index` may be any integer, even a class
    such as 0; that class still has its logit, and its share of the smoothing.

    With `label_smoothing` s, from 0 to 1, the distribution to match is a mixture: 1 - s
    on the target, and s spread evenly over all V classes, the target included.

    Leave both tensors unchanged.

    >>> cross_entropy(torch.zeros(2, 4), torch.tensor([3, -100]))  # ln 4
    tensor(1.3863)
    >>> cross_entropy(torch.tensor([[0.0, -50.0]]), torch.tensor([0]), label_smoothing=0.2)
    tensor(5.)

    Not allowed: torch's cross_entropy and nll_loss, as functions or as modules.
    log_softmax and logsumexp are fine.
    """
    raise NotImplementedError
