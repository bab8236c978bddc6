"""LayerNorm by hand: the forward pass and the backward pass."""

import torch


def layer_norm(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, eps: float = 1e-5) -> torch.Tensor:
    """Normalise each row of `x`, then scale it by `weight` and add `bias`.

    x: float (..., d), with one or more leading axes.  weight, bias: float (d,)

    A row is a slice along the last axis. Take away its mean, and divide by the square
    root of (its variance + eps). The variance divides by d, not by d - 1. A row may be
    constant, or have a spread of 1 around a mean of 1e3. Leave the arguments unchanged.

    >>> layer_norm(torch.tensor([[1.0, 5.0]]), torch.tensor([1.0, 2.0]), torch.zeros(2), eps=0.0)
    tensor([[-1.,  2.]])

    Not allowed: torch's layer, RMS, group, instance and batch norms, and running autograd.
    """
    raise NotImplementedError


def layer_norm_backward(
    grad_out: torch.Tensor, x: torch.Tensor, weight: torch.Tensor, eps: float = 1e-5
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Return the gradients of a loss for x, weight and bias, in that order.

    grad_out: float (..., d), the gradient of that loss for layer_norm's output
    return:   shapes (..., d), (d,) and (d,)

    Nothing is saved from a forward pass, so recompute what you need. What is said of
    rows above holds here too. Leave the arguments unchanged.

    >>> layer_norm_backward(torch.ones(1, 2), torch.tensor([[1.0, 5.0]]), torch.ones(2), eps=0.0)
    (tensor([[0., 0.]]), tensor([-1.,  1.]), tensor([1., 1.]))

    Not allowed: those norms, and running autograd (backward, autograd.grad, torch.func).
    To test yourself against them, do it under `if __name__ == "__main__":`.
    """
    raise NotImplementedError
