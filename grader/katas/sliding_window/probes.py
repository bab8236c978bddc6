from collections.abc import Callable
from typing import Any

from gptkata.grader.engine.worker.calls import BadAnswer
from gptkata.grader.engine.worker.probes import kind_of


def stepped(window_step: Callable[..., Any], *args: Any) -> dict[str, Any]:
    returned = window_step(*args)
    if not isinstance(returned, (tuple, list)) or len(returned) != 3:
        raise BadAnswer(
            f"window_step returned {kind_of(returned)}, where three items (output, keys, values) were expected."
        )
    return dict(zip(("output", "tensor of cached keys", "tensor of cached values"), returned, strict=True))
