from collections.abc import Callable
from typing import Any

import torch

from gptkata.grader.engine.worker.calls import BadAnswer
from gptkata.grader.engine.worker.probes import Lookup, kind_of

Function = Callable[..., Any]


def _model(table: torch.Tensor, calls: list[torch.Tensor]) -> Lookup:
    """The logits after the id `last` at `place` are table[place, last], and the places wrap round."""

    def row_of(ids: torch.Tensor) -> torch.Tensor:
        calls.append(ids)  # here, because a hook would miss a direct call of `forward`
        return torch.arange(ids.size(1)) * table.size(1) + ids

    return Lookup(table.flatten(0, 1), row_of)


def counted(function: Function, target: torch.Tensor, draft: torch.Tensor, *arguments: Any) -> dict[str, Any]:
    calls: list[torch.Tensor] = []
    return {"output": function(_model(target, calls), _model(draft, []), *arguments), "_calls": len(calls)}


def rounds(
    speculate: Function, target: torch.Tensor, draft: torch.Tensor, ids: torch.Tensor, lookahead: int, calls: int
) -> torch.Tensor:
    """The new tokens of several calls as (calls, B, lookahead + 1), padded with -1."""
    width, results = lookahead + 1, []
    for _ in range(calls):
        rows = speculate(_model(target, []), _model(draft, []), ids.clone(), lookahead)
        if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
            raise BadAnswer(f"speculate returned {kind_of(rows)}, where a list of lists of ints was expected.")
        if odd := [len(row) for row in rows if not 1 <= len(row) <= width]:
            raise BadAnswer(f"With lookahead {lookahead}, speculate returned a row of {odd[0]} tokens.")
        results.append([row + [-1] * (width - len(row)) for row in rows])
    return torch.tensor(results)
