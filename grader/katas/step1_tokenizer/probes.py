from collections.abc import Callable
from typing import Any

import torch

from gptkata.grader.engine.worker.calls import BadAnswer
from gptkata.grader.engine.worker.probes import kind_of, tensor_from


def _tokenizer(build: Callable[[str], Any], text: str) -> Any:
    """With another built on each side of it, which shows up state shared between instances."""
    build("!other text")
    tokenizer = build(text)
    build("yet another §")
    return tokenizer


def encoded(build: Callable[[str], Any], text: str, sample: str) -> dict[str, Any]:
    tokenizer = _tokenizer(build, text)
    if not hasattr(tokenizer, "vocab_size"):
        raise BadAnswer("The tokenizer has no `vocab_size` attribute.")
    return {"vocab_size": tokenizer.vocab_size, "encoding": tokenizer.encode(sample)}


def decoded(build: Callable[[str], Any], text: str, ids: list[int]) -> Any:
    return _tokenizer(build, text).decode(ids)


def on_unknown(build: Callable[[str], Any], text: str, sample: str) -> str:
    tokenizer = _tokenizer(build, text)
    try:
        return repr(tokenizer.encode(sample))
    except KeyError, ValueError:
        return "refused"


def _pair(value: Any, source: str) -> tuple[torch.Tensor, torch.Tensor]:
    if not isinstance(value, (tuple, list)) or len(value) != 2:
        raise BadAnswer(f"{source} returned {kind_of(value)}, where a pair of tensors was expected.")
    first, second = (tensor_from(item, source) for item in value)
    if first.dtype != torch.int64 or second.dtype != torch.int64:
        raise BadAnswer(f"{source} returned {first.dtype} and {second.dtype}, where ids are torch.int64.")
    return first, second


def split(split_ids: Callable[..., Any], ids: torch.Tensor, held_out: float) -> dict[str, Any]:
    train, held = _pair(split_ids(ids, held_out), "split_ids")
    return {"train part": train.tolist(), "held part": held.tolist()}


def batches(get_batch: Callable[..., Any], ids: torch.Tensor, batch_size: int, context: int, calls: int) -> Any:
    pairs = [_pair(get_batch(ids, batch_size, context), "get_batch") for _ in range(calls)]
    return [{"x": x, "y": y} for x, y in pairs]
