"""How to sample. No torch."""

import math
from dataclasses import dataclass, replace

from gptkata.grader.results import UsageProblem

MAX_LENGTH = 1_000_000
_ORDERS = {"/temperature": float, "/top-k": int, "/length": int, "/seed": int}


@dataclass(frozen=True)
class SampleOptions:
    length: int
    temperature: float = 0.8
    top_k: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.temperature < math.inf:
            raise UsageProblem(
                f"The temperature must be 0 or more, not {self.temperature:g}."
                " 0 is greedy, and 1 is the model's own distribution."
            )
        if self.top_k is not None and self.top_k < 1:
            raise UsageProblem(f"Top-k must keep at least 1 token, not {self.top_k}.")
        if not 0 <= self.length <= MAX_LENGTH:
            raise UsageProblem(f"The length must be from 0 to {MAX_LENGTH:,} tokens, not {self.length:,}.")
        if self.seed < 0:
            raise UsageProblem(f"The seed must be 0 or more, not {self.seed}.")

    def after_order(self, line: str) -> SampleOptions | None:
        """The options once a line such as `/top-k 5` is obeyed. None for a line that is a prompt."""
        order, _, value = line.partition(" ")
        if order not in _ORDERS:
            return None
        try:
            number = None if (order, value.strip()) == ("/top-k", "off") else _ORDERS[order](value)
        except ValueError:
            raise UsageProblem(f"{order} takes {'a whole' if _ORDERS[order] is int else 'a'} number.") from None
        return replace(self, **{order[1:].replace("-", "_"): number})  # type: ignore[arg-type]

    @property
    def safe_temperature(self) -> float:
        """Beyond these ends the draw no longer changes, but float32 would overflow."""
        return 0.0 if self.temperature < 1e-6 else min(self.temperature, 1e9)
