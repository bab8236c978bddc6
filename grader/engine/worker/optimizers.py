"""A subclass of torch's Optimizer imports torch's compiler on first use, which takes longer than a whole check."""

import inspect

from torch.optim import Optimizer


def skip_the_compiler() -> None:
    """The wrappers that import it only keep these methods from being compiled."""
    for name in ("add_param_group", "zero_grad"):
        setattr(Optimizer, name, inspect.unwrap(getattr(Optimizer, name)))
