"""Changes to this process, made once before the file is loaded."""

import argparse
import functools
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
import torch.utils.checkpoint
from torch.nn import functional as F

_OUTSIDE_EFFECTS = (
    "socket.connect", "socket.bind", "socket.getaddrinfo", "socket.sendto", "urllib.Request", "subprocess.Popen",
    "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "webbrowser.open",
)  # fmt: skip
_FILE_CHANGES = {"os.mkdir": 1, "os.remove": 1, "os.rmdir": 1, "os.truncate": 1, "shutil.rmtree": 1, "os.rename": 2}


class Dropout:
    """Dropout is off unless a probe asks for it, because its masks would hide what depends on what."""

    allowed = False


class Loss:
    """For a model that returns its loss and nothing else."""

    latest_logits: torch.Tensor | None = None


def _refuse_effects(scratch: str) -> Callable[[str, tuple[Any, ...]], None]:
    """Against accidents, on systems where a worker can't be confined."""

    def hook(event: str, args: tuple[Any, ...]) -> None:
        writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
        paths = [path for path in args[: 1 if writes else _FILE_CHANGES.get(event, 0)] if not isinstance(path, int)]
        elsewhere = [path for path in map(os.fsdecode, paths) if not os.path.abspath(path).startswith(scratch)]
        if event in _OUTSIDE_EFFECTS or set(elsewhere) - {os.devnull}:
            raise PermissionError("an audit writes no files, starts no programs and has no network")

    return hook


def _unchanged(function: Any = None, *args: Any, **options: Any) -> Any:
    return _unchanged if function is None else function


def _without_checkpoint(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    own = ("use_reentrant", "preserve_rng_state", "context_fn", "determinism_check", "debug")
    return function(*args, **{name: value for name, value in kwargs.items() if name not in own})


def _default_arguments(parser: argparse.ArgumentParser, *args: Any, **kwargs: Any) -> argparse.Namespace:
    for action in parser._actions:
        action.required = False
    return parser.parse_known_args([])[0]


def _make_dropout_switchable() -> None:
    dropout, attention = F.dropout, F.scaled_dot_product_attention

    def switched_dropout(input: torch.Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Any:
        return dropout(input, p, training, inplace) if Dropout.allowed else input

    def switched_attention(
        query: Any,
        key: Any,
        value: Any,
        attn_mask: Any = None,
        dropout_p: float = 0,
        is_causal: bool = False,
        **more: Any,
    ) -> Any:
        rate = dropout_p if Dropout.allowed else 0.0
        return attention(query, key, value, attn_mask=attn_mask, dropout_p=rate, is_causal=is_causal, **more)

    vars(F).update(dropout=switched_dropout, scaled_dot_product_attention=switched_attention)


def _remember_logits() -> None:
    cross_entropy = F.cross_entropy

    @functools.wraps(cross_entropy)  # a trace goes by the name
    def remembering(input: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
        Loss.latest_logits = input
        return cross_entropy(input, *args, **kwargs)

    vars(F)["cross_entropy"] = remembering


def prepare() -> None:
    # `Program` finds the user's modules itself. On the path, their tokenize.py would be taken for Python's.
    sys.path[:] = [folder for folder in sys.path if not folder.startswith(os.getcwd())]
    vars(torch)["compile"] = vars(torch.jit)["script"] = vars(torch.compiler)["disable"] = _unchanged
    vars(torch.utils.checkpoint)["checkpoint"] = _without_checkpoint
    vars(time)["sleep"] = lambda seconds: None
    for owner, name, replacement in (
        (torch.autocast, "__enter__", lambda self: self),
        (torch.autocast, "__exit__", lambda self, *error: False),
        (argparse.ArgumentParser, "parse_args", _default_arguments),
    ):
        setattr(owner, name, replacement)
    torch.backends.mha.set_fastpath_enabled(False)  # so that eval mode runs the same operations as training
    _make_dropout_switchable()
    _remember_logits()
    sys.addaudithook(_refuse_effects(os.getcwd()))
