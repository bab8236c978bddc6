"""Int8 weights."""

import torch


def quantize(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    largest = weight.abs().amax(dim=1)  # (out,)
    scales = torch.where(largest > 0, largest / 127, 1.0)
    ints = (weight / scales[:, None]).round()
    return ints.to(torch.int8), scales


def int8_linear(
    x: torch.Tensor, ints: torch.Tensor, scales: torch.Tensor, bias: torch.Tensor | None = None
) -> torch.Tensor:
    out = (x @ ints.to(x.dtype).T) * scales  # a row's scale is a common factor of its whole sum
    return out if bias is None else out + bias
