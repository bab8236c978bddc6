from collections.abc import Callable
from typing import Any


def rates(learning_rate: Callable[..., Any], steps: list[int], *schedule: float) -> dict[str, Any]:
    return {f"rate at step {step}": learning_rate(step, *schedule) for step in steps}
