"""Takes away the library functions that would do an exercise for the learner."""

import ctypes
import pkgutil
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import torch

# A kata may name a group in place of its members.
GROUPS = {
    # Tensor.backward, torch.func and torch.autograd.functional all end in one of these.
    "autograd": ["torch.autograd.backward", "torch.autograd.grad", "torch.autograd.forward_ad.enter_dual_level"],
    "library norms": [
        "aten::layer_norm",
        "aten::native_layer_norm",
        "aten::native_layer_norm_backward",
        "aten::rms_norm",
        "aten::_fused_rms_norm",
        "aten::native_group_norm",
        "aten::native_batch_norm",
    ],
    "library attention": [
        "aten::scaled_dot_product_attention",
        "aten::_scaled_dot_product_attention_math",
        "aten::_scaled_dot_product_flash_attention_for_cpu",
        "aten::_native_multi_head_attention",
        "aten::_transformer_encoder_layer_fwd",
        "torch.nn.functional.multi_head_attention_forward",
        "torch.nn.MultiheadAttention.forward",
        "torch.nn.TransformerEncoderLayer.forward",
        "torch.nn.TransformerDecoderLayer.forward",
    ],
}


class Forbidden(Exception):
    pass


attempts: list[Forbidden] = []  # so that catching the exception does not hide the call


def _refusal(name: str) -> Callable[..., NoReturn]:
    shown = name.removeprefix("aten::").removeprefix("torch.").removesuffix(".forward")

    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        attempts.append(Forbidden(f"{shown} is not allowed here, because it is the exercise."))
        raise attempts[-1]

    return refuse


def forbid(names: list[str]) -> None:
    """`aten::` operators are replaced in torch's dispatcher, below every alias. Others are dotted paths."""
    for name in (member for entry in names for member in GROUPS.get(entry, [entry])):
        if name.startswith("aten::"):
            _replace_operator(name)
        else:
            owner, _, attribute = name.rpartition(".")
            setattr(pkgutil.resolve_name(owner), attribute, _refusal(name))


def _replace_operator(name: str) -> None:
    # torch.library.Library would leave a handle in reach that undoes this, so its C++ object is used and leaked.
    library = torch._C._dispatch_library("IMPL", "aten", "")
    with warnings.catch_warnings(action="ignore"):
        for key in ("CPU", "AutogradCPU"):
            library.impl(name.removeprefix("aten::"), key, _refusal(name))
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(library))
