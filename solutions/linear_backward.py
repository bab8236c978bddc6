"""The backward pass of a linear layer, without autograd."""

import torch


def linear_backward(
    grad_out: torch.Tensor, x: torch.Tensor, weight: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    grad_x = grad_out @ weight  # (..., d_out) @ (d_out, d_in)
    grad_rows, x_rows = grad_out.flatten(0, -2), x.flatten(0, -2)  # (N, d_out), (N, d_in)
    grad_weight = grad_rows.T @ x_rows  # one outer product for each row, summed
    grad_bias = grad_rows.sum(dim=0)
    return grad_x, grad_weight, grad_bias
