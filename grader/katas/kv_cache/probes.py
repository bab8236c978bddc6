from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from gptkata.grader.engine.worker.calls import BadAnswer
from gptkata.grader.engine.worker.probes import kind_of, tensor_from

# These differ from each other and from every cached length that is tried, so no wrong axis gives the right offset.
VOCAB, CONTEXT, HEADS, HEAD_SIZE, LAYERS = 29, 160, 4, 6, 3
WIDTH = HEADS * HEAD_SIZE


def _matrix(generator: torch.Generator, inputs: int, outputs: int) -> torch.Tensor:
    return torch.randn(inputs, outputs, generator=generator).div(inputs**0.5)


def _normed(x: torch.Tensor, part: str) -> torch.Tensor:
    if x.ndim != 3 or x.size(-1) != WIDTH:
        raise BadAnswer(f"{part} takes x (B, T, {WIDTH}), and was given {tuple(x.shape)}.")
    return nn.functional.layer_norm(x.float(), (WIDTH,))


class Block(nn.Module):
    """All of a block but its attention. It counts the positions that it is given."""

    def __init__(self, generator: torch.Generator) -> None:
        super().__init__()
        self._into, self._out = _matrix(generator, WIDTH, 3 * WIDTH), _matrix(generator, WIDTH, WIDTH)
        self._positions_seen = 0

    def qkv(self, x: torch.Tensor) -> tuple[torch.Tensor, ...]:
        projected = _normed(x, "block.qkv") @ self._into
        self._positions_seen += x.size(0) * x.size(1)
        return projected.unflatten(-1, (3, HEADS, HEAD_SIZE)).permute(2, 0, 3, 1, 4).contiguous().unbind()

    def finish(self, x: torch.Tensor, mixed: torch.Tensor) -> torch.Tensor:
        wanted = (x.size(0), HEADS, x.size(1), HEAD_SIZE)
        if tensor_from(mixed, "Your attention").shape != wanted:
            raise BadAnswer(f"block.finish takes mixed (B, h, T, hs) = {wanted}, and was given {tuple(mixed.shape)}.")
        # Attention outweighs the residual, so that even the likeliest token depends on the whole past.
        return x + 3 * mixed.float().transpose(1, 2).flatten(2) @ self._out


class Parts(nn.Module):
    """The stub's `model`, with weights drawn from `seed`."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(seed)
        self.tokens = nn.Embedding.from_pretrained(torch.randn(VOCAB, WIDTH, generator=generator))
        self.positions = nn.Embedding.from_pretrained(torch.randn(CONTEXT, WIDTH, generator=generator))
        self.blocks = nn.ModuleList(Block(generator) for _ in range(LAYERS))
        self._head = _matrix(generator, WIDTH, VOCAB)

    def head(self, x: torch.Tensor) -> torch.Tensor:
        return nn.functional.layer_norm(x.float(), (WIDTH,)) @ self._head

    def forward(self, *args: Any, **kwargs: Any) -> None:
        raise BadAnswer("`model` can't be called as a whole. Running its parts is the job of your `forward`.")


def _items(value: Any, count: int, source: str, wanted: str) -> list[Any]:
    if not isinstance(value, (tuple, list)) or len(value) != count:
        size = f" of {len(value)}" if isinstance(value, (tuple, list)) else ""
        raise BadAnswer(f"{source} {kind_of(value)}{size}, where {wanted} was expected.")
    return list(value)


def attended(attend: Callable[..., Any], *args: Any) -> dict[str, Any]:
    output, past = _items(attend(*args), 2, "attend returned", "a pair (output, past)")
    keys, values = _items(past, 2, "The past from attend is", "a pair (keys, values)")
    return {"output": output, "tensor of cached keys": keys, "tensor of cached values": values}


def _feed(forward: Callable[..., Any], model: Parts, ids: torch.Tensor, cache: Any) -> list[Any]:
    return _items(forward(model, ids, cache), 2, "forward returned", "a pair (logits, cache)")


def in_pieces(forward: Callable[..., Any], seed: int, pieces: list[torch.Tensor], cache: Any) -> dict[str, Any]:
    """Feed each piece of a text in turn, with the cache that the call before returned."""
    model, seen = Parts(seed), {}
    for number, ids in enumerate(pieces, 1):
        logits, cache = _feed(forward, model, ids, cache)
        seen[f"tensor of logits from call {number}"] = logits
    for layer, past in enumerate(_items(cache, LAYERS, "The cache is", f"a list of {LAYERS}, one for each block,")):
        keys, values = _items(past, 2, f"cache[{layer}] is", "a pair (keys, values)")
        seen |= {f"tensor of keys in cache[{layer}]": keys, f"tensor of values in cache[{layer}]": values}
    return seen


def interrupted(
    forward: Callable[..., Any], seed: int, start: torch.Tensor, other: torch.Tensor, rest: torch.Tensor
) -> dict[str, Any]:
    model = Parts(seed)
    _, cache = _feed(forward, model, start, None)
    _feed(forward, model, other, None)
    return {"tensor of logits from call 3": _feed(forward, model, rest, cache)[0]}


def generated(generate: Callable[..., Any], seed: int, prompts: list[torch.Tensor], new: int) -> dict[str, Any]:
    """One model continues each prompt in turn."""
    model = Parts(seed)
    texts = {
        f"result of call {number}": tensor_from(generate(model, prompt, new), "generate")
        for number, prompt in enumerate(prompts, 1)
    }
    return texts | {"_positions run": max(block._positions_seen for block in model.blocks if isinstance(block, Block))}
