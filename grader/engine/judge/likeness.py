"""Whether two plain values agree, and if not, where they first part."""

import math
from typing import Any

import torch

from gptkata.grader.engine.worker.probes import kind_of

FORM_ONLY = math.inf  # a tolerance under which only types, shapes and finiteness count


def brief(value: Any) -> str:
    if isinstance(value, torch.Tensor):
        return f"tensor {tuple(value.shape)}"
    if isinstance(value, float):
        return f"{value:.5g}"
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _allowance(expected: torch.Tensor, tolerance: float) -> float:
    """Errors are measured against the largest entry, since rounding is no smaller where entries cancel."""
    return tolerance * max(float(expected.nan_to_num(0, 0, 0).abs().max()), 0.01)


def _tensor_difference(got: torch.Tensor, expected: torch.Tensor, tolerance: float, what: str) -> str | None:
    if got.shape != expected.shape:
        return f"{what} has shape {tuple(got.shape)}, where {tuple(expected.shape)} was expected"
    if got.dtype != expected.dtype and not (got.is_floating_point() and expected.is_floating_point()):
        return f"{what} has dtype {got.dtype}, where {expected.dtype} was expected"
    if not expected.numel() or (tolerance == FORM_ONLY and not expected.is_floating_point()):
        return None
    if not expected.is_floating_point():
        wrong = got != expected
    elif tolerance == FORM_ONLY:
        wrong = expected.isfinite() & ~got.to(expected.dtype).isfinite()
    else:
        wrong = ~torch.isclose(got.to(expected.dtype), expected, 0, _allowance(expected, tolerance), equal_nan=True)
    if not wrong.any():
        return None
    first = tuple(wrong.nonzero()[0].tolist())
    place = f" at {list(first)}" if first else ""
    extent = f" ({int(wrong.sum())} of {wrong.numel()} entries differ)" if first else ""
    found = brief(got[first].item()).replace("nan", "NaN")
    return f"{what}{place} is {found}, where {brief(expected[first].item())} was expected{extent}"


def _same_kind(got: Any, expected: Any) -> bool:
    if isinstance(expected, float):
        return type(got) in (int, float)
    if isinstance(expected, tuple):
        return isinstance(got, (tuple, list))
    return type(got) is type(expected)


def difference(got: Any, expected: Any, tolerance: float, what: str = "the result") -> str | None:
    """The first difference in words, or None. Dictionary keys that start with `_` are left out."""
    if not _same_kind(got, expected):
        return f"{what} is {kind_of(got)}, where {kind_of(expected)} was expected"
    if isinstance(expected, torch.Tensor):
        return _tensor_difference(got, expected, tolerance, what)
    if isinstance(expected, float):
        if tolerance == FORM_ONLY and abs(got) < math.inf:
            return None  # without making tensors, since an answer may send a very long list of these
        as_float = float(max(-1e308, min(got, 1e308))) if isinstance(got, int) else got
        pair = torch.tensor([as_float, expected], dtype=torch.float64)
        return _tensor_difference(pair[0], pair[1], tolerance, what)
    if isinstance(expected, dict):
        return _dict_difference(got, expected, tolerance, what)
    if isinstance(expected, (list, tuple)):
        return _sequence_difference(got, expected, tolerance, what)
    if tolerance == FORM_ONLY or got == expected:
        return None
    return f"{what} is {brief(got)}, where {brief(expected)} was expected"


def _dict_difference(got: dict[Any, Any], expected: dict[Any, Any], tolerance: float, what: str) -> str | None:
    for key in expected:
        name = f"the {key.lstrip('_')}" if isinstance(key, str) and what == "the result" else f"{what}[{key!r}]"
        if key not in got:
            return f"{name} is missing"
        if found := difference(got[key], expected[key], FORM_ONLY if str(key).startswith("_") else tolerance, name):
            return found
    extra = [key for key in got if key not in expected]
    return f"{what} has {brief(extra[0])}, which was not expected" if extra else None


def _sequence_difference(got: Any, expected: Any, tolerance: float, what: str) -> str | None:
    if tolerance == FORM_ONLY and isinstance(expected, list):
        # A list may be of any length, with items like the expected ones.
        expected = [*expected[: len(got)], *expected[-1:] * (len(got) - len(expected))]
    elif len(got) != len(expected):
        return f"{what} is {brief(got)} with {len(got)} items, where {brief(expected)} was expected"
    for place, (item, wanted) in enumerate(zip(got, expected, strict=False)):
        if found := difference(item, wanted, tolerance, f"item {place} of {what}"):
            return found
    return None


def first_tensor(value: Any) -> torch.Tensor | None:
    if isinstance(value, dict):
        value = next(iter(value.values()), None)
    return value if isinstance(value, torch.Tensor) else None


def distance(got: Any, other: Any) -> float:
    """A rough measure, only for deciding which explanations to try first."""
    ours, theirs = first_tensor(got), first_tensor(other)
    if ours is None or theirs is None or ours.shape != theirs.shape:
        return math.inf
    return float((ours.double().nan_to_num(0, 0, 0) - theirs.double().nan_to_num(0, 0, 0)).norm())
