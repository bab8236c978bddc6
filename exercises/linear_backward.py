"""The backward pass of a linear layer, without autograd."""

import torch


def linear_backward(
    grad_out: torch.Tensor, x: torch.Tensor, weight: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Return the gradients of a loss for x, weight and bias, in that order.

    The forward pass was that of nn.Linear: out = x @ weight.T + bias.

    grad_out: float (..., d_out), the gradient of that loss for `out`
    x:        float (..., d_in), with the same one or more leading axes
    weight:   float (d_out, d_in)
    return:   shapes (..., d_in), (d_out, d_in) and (d_out,)

    Leave the arguments unchanged.

    >>> linear_backward(torch.tensor([[2.0]]), torch.tensor([[3.0, 4.0]]), torch.tensor([[5.0, 6.0]]))
    (tensor([[10., 12.]]), tensor([[6., 8.]]), tensor([2.]))

    Not allowed: running autograd (backward, autograd.grad, torch.func). To test yourself
    against it, do it under `if __name__ == "__main__":`.
    """
    raise NotImplementedError
