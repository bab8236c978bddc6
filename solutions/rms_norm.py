"""RMSNorm, the norm of Llama and most models since."""

import torch


def rms_norm(x: torch.Tensor, weight: torch.Tensor, eps: float = 1e-6) -> torch.Tensor:
    wide = x.float()  # in float16, the square of 256 already overflows
    mean_square = wide.square().mean(dim=-1, keepdim=True)  # (..., 1)
    normed = wide * (mean_square + eps).rsqrt()
    return normed.to(x.dtype) * weight
