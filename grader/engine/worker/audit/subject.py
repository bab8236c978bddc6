"""A built model, and the way to call it that turns ids (B, T) into logits (B, T, V)."""

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import nn

from .arguments import parameters_of
from .surroundings import Loss

_TARGETS = re.compile(r"(?i)^(targets?|labels?|tgts?|trg|y|yb|ys|gt)$|^(target|label)s?_(?!mask|pad)")
_MASK = re.compile(r"(?i)^(?!.*(pad|memory|loss|enc|cross)).*mask$|causal")


class NotALanguageModel(Exception):
    pass


def _triangle(length: int) -> torch.Tensor:
    return torch.ones(length, length, dtype=torch.bool).tril()


_MASK_VALUES: dict[str, Callable[[int], torch.Tensor]] = {
    "True where visible": _triangle,
    "True where hidden": lambda length: ~_triangle(length),
    "-inf where hidden": lambda length: _triangle(length).float().log(),
    "1 where visible": lambda length: _triangle(length).float(),
    "1 where hidden": lambda length: (~_triangle(length)).float(),
}
MASK_FORMS = [("flag", ""), *itertools.product(_MASK_VALUES, ("TT", "BTT", "B1TT")), ("padding", "")]


def _mask(form: tuple[str, str], batch: int, length: int) -> Any:
    values, axes = form
    if not axes:
        return True if values == "flag" else torch.ones(batch, length, dtype=torch.long)
    return _MASK_VALUES[values](length).repeat(*{"TT": (), "BTT": (batch,), "B1TT": (batch, 1)}[axes], 1, 1)


def tensors_in(value: Any, depth: int = 0) -> Iterator[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        yield value
    elif depth < 3 and isinstance(value, (tuple, list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from tensors_in(item, depth + 1)
    elif hasattr(value, "logits"):
        yield from tensors_in(getattr(value, "__dict__", {}), depth + 1)


def ordinary_ids(limit: int, shape: tuple[int, int], generator: torch.Generator) -> torch.Tensor:
    """The lowest and highest ids are left out, as they often stand for padding."""
    margin = min(4, limit // 4)
    return torch.randint(margin, limit - margin, shape, generator=generator)


def is_mask(tensor: torch.Tensor) -> bool:
    """For a mask that is kept as a parameter."""
    if tensor.ndim < 2 or tensor.size(-1) != tensor.size(-2) or not tensor.numel():
        return False
    square = tensor.detach().flatten(0, -2)[: tensor.size(-1)].float()
    return len(square[[0, -1]].unique()) == 2 and bool(square[0, -1] != square[-1, 0]) and len(square.unique()) == 2


@dataclass
class Convention:
    with_targets: bool = False  # some models give logits for every position only then
    from_loss: bool = False  # and some only pass them to the loss
    last_only: bool = False  # and some never do, so each prefix is run in turn
    unbatched: bool = False
    time_first: bool = False
    mask: tuple[str, str] | None = None


@dataclass
class Subject:
    model: nn.Module
    table_rows: int = 0  # of the token table
    id_limit: int = 0
    shape: tuple[int, int] = (3, 7)  # an input that it takes
    convention: Convention = field(default_factory=Convention)

    def __post_init__(self) -> None:
        self.parameters = parameters_of(self.model.forward)[1:]
        names = [each.name for each in self.parameters]
        self.targets_name = next(filter(_TARGETS.search, names), None)
        masks = sorted(filter(_MASK.search, names), key=lambda name: ("mask" not in name, "causal" not in name))
        self.mask_name = next(iter(masks), None)
        self.as_built = {weight: weight.detach().clone() for weight in self.model.parameters()}
        self.untouched = [each for each in self.as_built if each.ndim > 1 and not each._version and not each.any()]
        self.state: list[tuple[dict[str, Any], str, Any]] = [
            (holder, name, value)
            for module in self.model.modules()
            for holder in (vars(module), module._buffers)
            for name, value in holder.items()
            if name != "training" and (value is None or type(value) is int or type(value) is torch.Tensor)
            if not (isinstance(value, torch.Tensor) and value.requires_grad)
        ]

    def set_mode(self, training: bool) -> None:
        """A model's own `train` may be its training loop."""
        if [each.name for each in parameters_of(self.model.train)] == ["mode"]:
            self.model.train(training)
        else:
            nn.Module.train(self.model, training)

    def forget(self) -> None:
        """Empty any cache of keys and values, so that each call stands alone."""
        for holder, name, value in self.state:
            if name in holder and (value is not None or holder[name] is not None):
                holder[name] = value.detach() if isinstance(value, torch.Tensor) and value.requires_grad else value

    @torch.no_grad()
    def use_weights(self, seed: int | None) -> None:
        """As built, or random ones: a layer or table that starts at zero would hide what it is wired to."""
        generator = torch.Generator().manual_seed(seed or 0)
        tables = {each.weight for each in self.model.modules() if isinstance(each, nn.Embedding)}
        for weight, built in self.as_built.items():
            weight.copy_(built)
            if seed is not None and weight.requires_grad and not is_mask(built) and built.isfinite().all():
                if weight in tables:
                    weight.normal_(0, 0.3, generator=generator)
                elif built.squeeze().ndim > 1:
                    weight.normal_(0, 0.6 / weight.size(-1) ** 0.5, generator=generator)
                elif not built.any():
                    weight.normal_(0, 0.1, generator=generator)

    def _argument(self, name: str, batch: int, length: int) -> Any:
        if re.search(r"(?i)start|offset|past_len|step|iter", name):
            return 0
        if re.search(r"(?i)pos", name):
            return torch.arange(length) if "input" in name else torch.arange(length).repeat(batch, 1)
        return "cpu" if "device" in name else self.model.training if "train" in name else None

    def call(self, ids: torch.Tensor, targets: torch.Tensor | None = None) -> Any:
        """Whatever the model returns."""
        how, (batch, length) = self.convention, ids.shape
        given = {
            each.name: self._argument(each.name, batch, length)
            for each in self.parameters
            if each.default is each.empty
        }

        def arranged(rows: torch.Tensor) -> torch.Tensor:
            return (rows[0] if how.unbatched else rows.T if how.time_first else rows).clone(
                memory_format=torch.contiguous_format
            )

        if self.targets_name and (targets is not None or how.with_targets):
            given[self.targets_name] = arranged(torch.ones_like(ids) if targets is None else targets)
        if self.mask_name and how.mask:
            given[self.mask_name] = _mask(how.mask, batch, length)
        self.forget()
        output = self.model(arranged(ids), **given)
        return (output, Loss.latest_logits) if how.from_loss else output

    def logits_in(self, output: Any, batch: int, length: int) -> torch.Tensor:
        found = []
        rows = (length, batch) if self.convention.time_first else (batch, length)
        for tensor in tensors_in(output):
            shape = tuple(tensor.shape)
            if not tensor.is_floating_point() or not shape:
                continue
            if self.convention.last_only:
                if shape[:-1] in ((batch,), (batch, 1)) and shape[-1] >= self.table_rows - 4:
                    found.append(tensor.reshape(batch, 1, -1))
            elif shape == (batch, self.table_rows, length) and length != self.table_rows:
                found.append(tensor.transpose(1, 2))
            elif shape[:-1] in (rows, (batch * length,)):
                logits = tensor.reshape(*rows, -1)
                found.append(logits.transpose(0, 1) if self.convention.time_first else logits)
            elif shape[:-1] == rows[::-1]:
                found.append(tensor if self.convention.time_first else tensor.transpose(0, 1))
        if not found:
            shapes = ", ".join(str(tuple(tensor.shape)) for tensor in itertools.islice(tensors_in(output), 3))
            raise NotALanguageModel(
                f"For ids {(batch, length)} it returns {shapes or 'no tensor'}, and not logits (B, T, V)."
            )
        return min(found, key=lambda logits: (abs(logits.size(-1) - self.table_rows), bool((logits >= 0).all())))

    def logits(self, ids: torch.Tensor) -> torch.Tensor:
        if self.convention.unbatched and len(ids) > 1:
            return torch.cat([self.logits(row[None]) for row in ids])
        ends = range(1, ids.size(1) + 1) if self.convention.last_only else [ids.size(1)]
        return torch.cat([self.logits_in(self.call(ids[:, :end]), len(ids), end) for end in ends], 1)

    def sample_ids(self, batch: int, length: int) -> torch.Tensor:
        return ordinary_ids(self.id_limit, (batch, length), torch.Generator().manual_seed(0))
