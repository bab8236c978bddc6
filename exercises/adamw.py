"""AdamW by hand."""

from collections.abc import Iterable

import torch


class AdamW:
    """Adam with decoupled weight decay, as torch defines it. No base class is needed.

    For each parameter it keeps moving averages of the gradient and of its square. They
    start at zero, and each update keeps the shares betas[0] and betas[1] of them. Both
    are corrected for that start, by the number of updates this parameter has had.

    An update first shrinks the parameter by the fraction lr * weight_decay. It then
    subtracts lr times: the corrected mean, over (the root of the corrected square, + eps).

    >>> w = torch.nn.Parameter(torch.tensor([1.0]))
    >>> w.grad = torch.tensor([50.0])
    >>> AdamW([w], lr=0.1, weight_decay=0.5).step()
    >>> round(w.item(), 4)
    0.85

    Not allowed: torch's own Adam and AdamW.
    """

    def __init__(
        self,
        params: Iterable[torch.Tensor],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
    ) -> None:
        """`params` are tensors that require gradients. It may be a generator, as model.parameters() is."""
        raise NotImplementedError

    def step(self) -> None:
        """Update every parameter in place, whatever its shape, and leave its `.grad` unchanged.

        A parameter whose `.grad` is None is skipped: no decay, and no update is counted.
        """
        raise NotImplementedError

    def zero_grad(self) -> None:
        """Set every parameter's `.grad` to None."""
        raise NotImplementedError
