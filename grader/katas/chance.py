"""Whether random draws agree with their probabilities."""

import math

import torch

# By the Chernoff bound a right sampler puts one cell past this less than once in 10^10 runs.
SURPRISE_LIMIT = math.log(2e10)


def fits(counts: torch.Tensor, probabilities: torch.Tensor) -> bool:
    share, expected = counts.double() / counts.sum(), probabilities.double().clamp(1e-30, 1 - 1e-12)
    divergence = torch.xlogy(share, share / expected) + torch.xlogy(1 - share, (1 - share) / (1 - expected))
    return bool((counts.sum() * divergence < SURPRISE_LIMIT).all())
