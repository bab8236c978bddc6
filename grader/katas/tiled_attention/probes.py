import weakref
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

_EXPONENTIATING = {"exp", "exp2", "softmax", "safe_softmax", "log_softmax", "logsumexp"}


class _Meter(TorchDispatchMode):
    """Sees every torch operation, below all its aliases. It counts entries of storage, so views and dtypes are free."""

    def __init__(self) -> None:
        super().__init__()
        self.alive: weakref.WeakKeyDictionary[torch.UntypedStorage, int] = weakref.WeakKeyDictionary()
        self.written = self.peak = self.largest = 0
        self.exponentiated: set[tuple[int, ...]] = set()

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # skipping it means importing it, which takes longer than importing torch

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        returned = func(*args, **(kwargs or {}))
        if func.overloadpacket.__name__.strip("_") in _EXPONENTIATING:
            self.exponentiated.add(tuple(args[0].shape))
        for tensor in returned if isinstance(returned, (tuple, list)) else [returned]:
            if isinstance(tensor, torch.Tensor):
                self.written += 0 if func.is_view else tensor.numel()
                self._note(tensor)
        return returned

    def _note(self, tensor: torch.Tensor) -> None:
        storage = tensor.untyped_storage()
        entries = storage.nbytes() // tensor.element_size()
        if self.alive.get(storage) != entries:
            self.alive[storage] = entries
            self.largest, self.peak = max(self.largest, entries), max(self.peak, sum(self.alive.values()))


def metered(tiled_attention: Callable[..., Any], *args: Any) -> dict[str, Any]:
    with _Meter() as meter:
        output = tiled_attention(*args)
    return {
        "output": output,
        "_written": meter.written,
        "_largest": meter.largest,
        "_peak": meter.peak,
        "_exponentiated": [list(shape) for shape in sorted(meter.exponentiated)],
    }
