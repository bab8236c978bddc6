from collections.abc import Callable
from typing import Any

import torch

from gptkata.grader.engine.worker.probes import tensor_from


def repeated(dropout: Callable[..., Any], x: torch.Tensor, p: float, calls: int) -> torch.Tensor:
    return torch.stack([tensor_from(dropout(x.clone(), p, True), "dropout") for _ in range(calls)])
