"""Reads and writes a module's weights by role, in one standard arrangement.

Two modules that compute the same function then give the same numbers, however each is written.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
from torch import nn

from gptkata.grader.engine.worker.layers import find_layers
from gptkata.grader.engine.worker.probes import backpropagate, gradient_of, tensor_from

# How to build a module and what its sizes mean: `args`, `width`, and where they apply `heads`, `vocab`, `context`.
Sizes = dict[str, Any]
_NEGLIGIBLE = 1e-4  # relative to the other gradients: what rounding leaves of an exact zero


@dataclass
class Wiring:
    """Where the standard arrangement's channels lie in one attention layer."""

    rows: torch.Tensor  # of the stacked input projections: queries, keys, values, each head by head
    columns: torch.Tensor  # of the output projection


@lru_cache(maxsize=512)
def _drawn(role: str, shape: tuple[int, ...], seed: int) -> torch.Tensor:
    """Weights large enough to expose a wrong scale, and a gain that can't be mistaken for none."""
    noise = torch.randn(shape, generator=torch.Generator().manual_seed(seed + zlib.crc32(role.encode())))
    if role.startswith("norm") and role.endswith("weight"):
        return 1 + 0.3 * noise
    return noise * (0.3 if len(shape) == 1 else 1.2 / shape[-1] ** 0.5)


def sample_input(sizes: Sizes, length: int) -> torch.Tensor:
    generator = torch.Generator().manual_seed(length)
    if "vocab" in sizes:
        return torch.randint(min(sizes["vocab"], sizes["context"]), (2, length), generator=generator)
    return torch.randn(2, length, sizes["width"], generator=generator)


def forward(model: nn.Module, x: torch.Tensor) -> torch.Tensor:
    return tensor_from(model(x.clone()), "forward")


class Anatomy:
    """A newly built module in eval mode, with its parameters sorted into roles such as `qkv 2 weight`."""

    def __init__(self, build: Callable[..., nn.Module], sizes: Sizes, x: torch.Tensor | None = None) -> None:
        self.build, self.sizes = build, sizes
        self.model = build(*sizes["args"])
        self.model.eval()
        output = forward(self.model, sample_input(sizes, 4) if x is None else x)
        self.parameters = list(self.model.parameters())
        width = sizes["width"]

        def tables(rows: int | None) -> list[nn.Parameter]:
            return [p for p in self.parameters if p.squeeze().shape in ((rows, width), (width, rows))]

        self.token_tables, self.position_tables = tables(sizes.get("vocab")), tables(sizes.get("context"))
        self.layers = find_layers(self.model, output, width, self.token_tables)
        self.roles: dict[str, list[nn.Parameter]] = {}
        kinds = {(1, 3): "qkv", (1, 1): "out", (1, 4): "up", (4, 1): "down"}
        for stage in self.layers.stages:
            inputs, outputs = stage.shape
            self._assign(kinds.get((inputs / width, outputs / width), "linear"), stage.layers)
        for norm in self.layers.norms:
            self._assign("norm", [norm])

    def _assign(self, kind: str, layers: list[Any]) -> None:
        name = f"{kind} {1 + sum(role.startswith(kind) and role.endswith('weight') for role in self.roles)}"
        self.roles[f"{name} weight"] = [layer.weight for layer in layers]
        if all(layer.bias is not None for layer in layers):
            self.roles[f"{name} bias"] = [layer.bias for layer in layers]

    @property
    def attention_count(self) -> int:
        return sum(role.startswith("qkv") and role.endswith("weight") for role in self.roles)

    @property
    def wirings(self) -> list[Wiring | None]:
        """One for each attention layer; None where the layer does not behave like attention."""
        if "heads" not in self.sizes or not self.attention_count:
            return []
        return _wirings(self.build, tuple(self.sizes.items()))

    def stacked(self, role: str, pick: Callable[[nn.Parameter], torch.Tensor] = torch.Tensor.detach) -> torch.Tensor:
        return torch.cat([pick(parameter) for parameter in self.roles[role]])

    def _upright(self, table: torch.Tensor) -> torch.Tensor:
        table = table.squeeze()
        return table if table.size(1) == self.sizes["width"] else table.T

    @staticmethod
    def _wiring_of(role: str, wirings: list[Wiring | None]) -> Wiring | None:
        number = int(role.split()[1])
        return wirings[number - 1] if number <= len(wirings) else None

    def read(self, pick: Callable[[nn.Parameter], torch.Tensor] = torch.Tensor.detach) -> dict[str, torch.Tensor]:
        """The weights, or with `gradient_of` their gradients, in the standard arrangement."""
        values, wirings = {}, self.wirings
        for role, tables in (("token table", self.token_tables), ("position table", self.position_tables)):
            if tables:
                values[role] = torch.stack([self._upright(pick(table)) for table in tables]).sum(0)
        for role in self.roles:
            value, wiring = self.stacked(role, pick), self._wiring_of(role, wirings)
            if role.startswith("qkv"):
                value = value[wiring.rows] if wiring else value.sum(0)
            elif wiring and role.startswith("out") and role.endswith("weight"):
                value = value[:, wiring.columns]
            values[role] = value
        return values

    @torch.no_grad()
    def write(self, weights: Callable[[str, tuple[int, ...]], torch.Tensor], wirings: list[Wiring | None]) -> None:
        """Set each role to `weights(role, shape)`, which is in the standard arrangement."""
        for role, tables in (("token table", self.token_tables), ("position table", self.position_tables)):
            for table in tables:
                self._upright(table).copy_(weights(role, tuple(self._upright(table).shape)))
        for role, parameters in self.roles.items():
            rows = [parameter.size(0) for parameter in parameters]
            value = weights(role, (sum(rows), *parameters[0].shape[1:]))
            wiring = self._wiring_of(role, wirings)
            if wirings and role.startswith("qkv"):
                # With no wiring to go by, every head and role gets the same rows, so the arrangement can't matter.
                head_size = self.sizes["width"] // self.sizes["heads"]
                value = value[wiring.rows.argsort() if wiring else torch.arange(len(value)) % head_size]
            elif wiring and role.startswith("out") and role.endswith("weight"):
                value = value[:, wiring.columns.argsort()]
            for parameter, part in zip(parameters, value.split(rows), strict=True):
                parameter.copy_(part)

    def randomise(self, seed: int, wirings: list[Wiring | None], blind: bool = False) -> None:
        """Draw all weights from `seed`. With `blind`, queries are zero, so that attention is a plain average."""

        def weights(role: str, shape: tuple[int, ...]) -> torch.Tensor:
            value = _drawn(role, shape, seed)
            if blind and role.startswith("qkv") and all(wirings):
                value = value.clone()
                value[: len(value) // 3] = 0
            return value

        assigned = {id(p) for group in (*self.roles.values(), self.token_tables, self.position_tables) for p in group}
        for parameter in self.parameters:
            if id(parameter) not in assigned:
                parameter.detach().copy_(_drawn("other", tuple(parameter.shape) or (1,), seed).view_as(parameter))
        self.write(weights, wirings)

    def take_gradients(self, x: torch.Tensor) -> torch.Tensor:
        for parameter in self.parameters:
            parameter.grad = None
        output = forward(self.model, x)
        backpropagate(output)
        return output


def _stand_out(sizes: torch.Tensor, count: int) -> torch.Tensor | None:
    """A mask of the `count` entries beside which all others are negligible, if there are such."""
    ranked = sizes.sort(descending=True).values
    if ranked[count] < _NEGLIGIBLE * ranked[count // 2] and ranked[count] < ranked[count - 1] / 4:
        return sizes > ranked[count]
    return None


@lru_cache(maxsize=1024)
def _wirings(build: Callable[..., nn.Module], frozen_sizes: tuple[tuple[str, Any], ...]) -> list[Wiring | None]:
    """Tell queries, keys, values and heads apart by what softmax attention does to gradients.

    On a single token only the values matter. A key's bias shifts all of a row's scores alike, so it never
    matters. And with one value channel left on, only the queries of that channel's head matter.
    """
    sizes = dict(frozen_sizes)
    body = Anatomy(build, sizes)
    width, heads = sizes["width"], sizes["heads"]
    numbers = range(1, body.attention_count + 1)
    if not all(f"{kind} {number} bias" in body.roles for kind in ("qkv", "out") for number in numbers):
        return [None for _ in numbers]
    body.randomise(0, [])

    def gradients(length: int, role: str) -> list[torch.Tensor]:
        body.take_gradients(sample_input(sizes, length))
        return [body.stacked(role.format(number), gradient_of) for number in numbers]

    lone = gradients(1, "qkv {} weight")
    values = [_stand_out(gradient.norm(dim=1), width) for gradient in lone]
    columns = [None if rows is None else _merge_order(body, n, rows) for n, rows in zip(numbers, values, strict=True)]
    biases = gradients(4, "qkv {} bias")

    for number, rows in zip(numbers, values, strict=True):
        if rows is not None:
            off = rows & (rows.cumsum(0) > 1)
            weights = body.roles[f"qkv {number} weight"]
            for weight, part in zip(weights, off.split([len(weight) for weight in weights]), strict=True):
                weight.detach()[part] = 0
    one_head = gradients(4, "qkv {} weight")

    found: list[Wiring | None] = []
    for rows, merged, bias, active in zip(values, columns, biases, one_head, strict=True):
        queries = None if rows is None else _stand_out(bias.abs().masked_fill(rows, 0), width)
        if rows is None or merged is None or queries is None:
            found.append(None)
            continue
        order = torch.arange(width)
        first_head = _stand_out(active.norm(dim=1)[queries], width // heads) if heads > 1 else None
        if first_head is not None and first_head[::heads].all():  # channels are dealt out to the heads in turn
            order = order.view(-1, heads).T.flatten()
        by_role = [mask.nonzero().flatten()[order] for mask in (queries, ~queries & ~rows, rows)]
        found.append(Wiring(torch.cat(by_role), merged[order]))
    return found


def _merge_order(body: Anatomy, number: int, value_rows: torch.Tensor) -> torch.Tensor:
    """The output projection's column for each value channel. On a single token, the two get the same gradient."""
    at_values = body.stacked(f"qkv {number} bias", gradient_of)[value_rows]
    at_columns = body.stacked(f"out {number} bias", gradient_of) @ body.stacked(f"out {number} weight")
    matched = at_columns.argsort()[at_values.argsort().argsort()]
    for order in (torch.arange(len(at_values)), matched):
        if (at_columns[order] - at_values).abs().max() <= _NEGLIGIBLE * at_values.abs().max():
            return order
    return torch.arange(len(at_values))
