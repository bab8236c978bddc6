import copy
from collections.abc import Callable
from typing import Any


def changes_a_list(function: Callable[..., Any], *args: Any) -> bool:
    given = copy.deepcopy(args)
    function(*given)
    return given != args
