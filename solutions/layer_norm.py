"""LayerNorm by hand: the forward pass and the backward pass."""

import torch


def _standardise(x: torch.Tensor, eps: float) -> tuple[torch.Tensor, torch.Tensor]:
    centred = x - x.mean(dim=-1, keepdim=True)
    variance = centred.square().mean(dim=-1, keepdim=True)  # (..., 1)
    std = (variance + eps).sqrt()
    return centred / std, std


def layer_norm(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, eps: float = 1e-5) -> torch.Tensor:
    x_hat, _ = _standardise(x, eps)
    return x_hat * weight + bias


def layer_norm_backward(
    grad_out: torch.Tensor, x: torch.Tensor, weight: torch.Tensor, eps: float = 1e-5
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    x_hat, std = _standardise(x, eps)
    grad_hat = grad_out * weight
    through_mean = grad_hat.mean(dim=-1, keepdim=True)
    through_variance = x_hat * (grad_hat * x_hat).mean(dim=-1, keepdim=True)
    grad_x = (grad_hat - through_mean - through_variance) / std
    grad_weight = (grad_out * x_hat).flatten(0, -2).sum(dim=0)  # (..., d) -> (N, d) -> (d,)
    grad_bias = grad_out.flatten(0, -2).sum(dim=0)
    return grad_x, grad_weight, grad_bias
