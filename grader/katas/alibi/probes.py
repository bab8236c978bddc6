from collections.abc import Callable
from typing import Any

import torch

from gptkata.grader.engine.worker.probes import with_gradients


def with_fixed_slopes(attention: Callable[..., Any], slopes: torch.Tensor, *qkv: torch.Tensor) -> dict[str, Any]:
    """Slopes are not learned, so no gradient is asked of them."""
    return with_gradients(lambda q, k, v: attention(q, k, v, slopes), *qkv)
