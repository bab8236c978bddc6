from collections.abc import Callable
from typing import Any

from torch.nn.modules.module import register_module_parameter_registration_hook

from gptkata.grader.engine.worker.calls import BadAnswer


def by_arithmetic(count_parameters: Callable[..., int], *sizes: int) -> int:
    def refuse(*details: Any) -> None:
        raise BadAnswer("count_parameters builds a layer.")

    with register_module_parameter_registration_hook(refuse):
        return count_parameters(*sizes)
