"""Gradient clipping by the global norm."""

from collections.abc import Iterable

import torch


def clip_gradients(params: Iterable[torch.Tensor], max_norm: float) -> float:
    """Limit the norm of the gradients to `max_norm`, and return the norm that they had before.

    params:   tensors of any shapes. It may be a generator, as model.parameters() is.
    max_norm: above zero
    return:   a Python float

    The norm is the Euclidean length of all the `.grad` tensors together, as if they were
    one long vector. If it is above `max_norm`, shorten that vector to `max_norm` and keep
    its direction; adding 1e-6 to a divisor, as torch does, is fine. Otherwise leave it.

    A `.grad` that is None stays None and adds nothing; if all are, the norm is 0.0.
    Entries are at most 1e6 in size, and may all be zero.
    Leave the parameters' values unchanged.

    >>> a, b = torch.zeros(1, requires_grad=True), torch.zeros(1, requires_grad=True)
    >>> a.grad, b.grad = torch.tensor([3.0]), torch.tensor([-4.0])
    >>> clip_gradients([a, b], max_norm=1.0), a.grad, b.grad
    (5.0, tensor([0.6000]), tensor([-0.8000]))

    Not allowed: clip_grad_norm_, clip_grads_with_norm_ and get_total_norm from torch.nn.utils.
    """
    raise NotImplementedError
