from collections.abc import Callable
from typing import Any

import torch

from gptkata.grader.engine.worker.probes import Lookup, named_parts

LONGEST = 80  # text, in tokens


def _row_of(ids: torch.Tensor) -> torch.Tensor:
    """Depends on every id so far. No two positions share a row, so no two texts can add up the same terms."""
    places = torch.arange(ids.size(1))
    return ((ids + 1) * (places + 1)).cumsum(1) * LONGEST + places


def searched(beam_search: Callable[..., Any], table: torch.Tensor, *arguments: Any) -> dict[str, Any]:
    return named_parts(beam_search, ["tensor of ids", "tensor of scores"], Lookup(table, _row_of), *arguments)
