"""Putting a checkpoint into a GPT, with the learner's loader or the kit's."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from gptkata.grader.modes.gpt2 import LOADER
from gptkata.grader.modes.gpt2.checkpoint import Checkpoint
from gptkata.grader.modes.training.parts import Parts

_RANDOM_FILLS = {
    torch.Tensor.normal_,
    torch.Tensor.uniform_,
    nn.init.normal_,
    nn.init.uniform_,
    nn.init.kaiming_uniform_,
}


class _ZerosForRandom(TorchFunctionMode):
    """Drawing 124 million weights takes seconds, and a loader that passes its checks overwrites them all."""

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func not in _RANDOM_FILLS:
            return func(*args, **kwargs or {})
        with torch.no_grad():
            return (args[0] if args else kwargs["tensor"]).zero_()


def load(checkpoint: Checkpoint, parts: Parts) -> nn.Module:
    """The loader may change or keep the checkpoint's tensors, so use those for nothing afterwards."""
    load_gpt2 = parts.get(LOADER, "load_gpt2")
    with parts.running("while GPT-2 was loaded"), _ZerosForRandom():
        model: nn.Module = load_gpt2(checkpoint.tensors, checkpoint.sizes.heads)
        model.eval()
    return model
