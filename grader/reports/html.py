"""Results as HTML: one self-contained page, or a fragment for a notebook cell."""

import math
import re
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2

from gptkata.grader.results import RunResult

# Control characters, the marks that reorder text, and the surrogates that UTF-8 can't encode.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LARGEST_DRAWN = 1e300  # beyond this, the arithmetic of an axis overflows


def render_run(run: RunResult) -> str:
    return render("run.html.jinja", run=run)


def render_fragment(run: RunResult) -> str:
    """For a notebook cell. It has no ids, and its styles reach only what is inside it."""
    return render("fragment.html.jinja", run=run)


def render(template_name: str, /, **values: Any) -> str:
    """Fill in a template. Values are escaped, and the result can always be written as UTF-8."""
    page = _environment().get_template(template_name).render(values)
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), page)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        passages=_passages, code_spans=_code_spans, brief=_brief, grids=_grids, curve=_curve, bars=_bars
    )
    return environment


def _passages(message: str) -> list[tuple[bool, list[str]]]:
    """Runs of lines, each with whether it is a code location."""
    lines = [line for line in message.split("\n") if line.strip()]
    return [(is_code, list(run)) for is_code, run in groupby(lines, key=lambda line: line.startswith("  "))]


def _code_spans(line: str) -> list[str]:
    """Prose and what stood between backticks, in turns."""
    return re.split(r"`([^`]+)`", line)


def _number(value: Any) -> float:
    """A picture holds whatever a learner's code returned, and must be drawn all the same."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
    except TypeError, ValueError:
        return math.nan


def _drawable(value: float) -> bool:
    return abs(value) < _LARGEST_DRAWN


def _brief(value: float) -> str:
    """About five characters. Only a true zero reads as 0, so a weight that leaks through a mask shows."""
    if math.isnan(value):
        return "NaN"
    if abs(value) < 1e4 and (value.is_integer() or abs(value) >= 10):
        return str(round(value))
    if 0.005 <= abs(value) < 10:
        return f"{value:.2f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.0e}")


@dataclass
class _Cell:
    value: float
    shade: float  # from 0 to 1
    differs: bool


def _grids(series: dict[str, Any]) -> dict[str, list[list[_Cell]]]:
    places = [
        {(i, j): _number(value) for i, row in enumerate(grid) for j, value in enumerate(row)}
        for grid in series.values()
    ]

    def cell(i: int, j: int, value: float) -> _Cell:
        values = [grid.get((i, j), math.nan) for grid in places]
        agree = all(math.isclose(value, other, rel_tol=1e-3, abs_tol=1e-6) for other in values)
        return _Cell(value, 0 if math.isnan(value) else min(max(value, 0), 1), len(places) > 1 and not agree)

    return {
        label: [[cell(i, j, _number(value)) for j, value in enumerate(row)] for i, row in enumerate(grid)]
        for label, grid in series.items()
    }


@dataclass
class _Axis:
    """Round ticks that cover a range, laid along a stretch of the picture."""

    ticks: list[float]
    start: float
    end: float

    @classmethod
    def covering(cls, low: float, high: float, start: float, end: float, finest: float) -> _Axis:
        rough = max((high - low) / 6, finest)
        power = 10.0 ** math.floor(math.log10(rough))
        gap = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(low / gap)
        last = max(math.ceil(high / gap), first + 1)
        return cls([i * gap for i in range(first, last + 1)], start, end)

    def at(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


@dataclass
class _Line:
    label: str
    values: list[float]
    path: str
    gaps: list[int]  # the steps whose value can't be drawn


@dataclass
class _Curve:
    x: _Axis
    y: _Axis
    lines: list[_Line]
    levels: dict[str, float]


def _curve(series: dict[str, Any]) -> _Curve:
    numbers = {label: [_number(value) for value in values] for label, values in series.items() if values}
    heights = [0.0, *(value for values in numbers.values() for value in values if _drawable(value))]
    last_step = max(map(len, numbers.values()), default=1) - 1
    curve = _Curve(
        _Axis.covering(0, last_step, start=42, end=316, finest=1),
        _Axis.covering(min(heights), max(heights), start=170, end=20, finest=0.01),
        lines=[],
        levels={},
    )
    for label, values in numbers.items():
        if len(values) == 1 and _drawable(values[0]):
            curve.levels[label] = values[0]
            continue
        path, gaps = "", []
        for drawable, run in groupby(enumerate(values), key=lambda point: _drawable(point[1])):
            if drawable:
                # The closing h0 gives a lone point a dot.
                path += "M" + " ".join(f"{curve.x.at(step)},{curve.y.at(value)}" for step, value in run) + "h0"
            else:
                gaps += [step for step, _ in run]
        curve.lines.append(_Line(label, values, path, gaps))
    return curve


@dataclass
class _Bar:
    label: str
    figure: str
    percent: float


def _bars(series: dict[str, Any]) -> list[tuple[str, bool, list[_Bar]]]:
    """Each part, whether the series disagree on it, and its bars. A part that a series lacks counts as 0."""
    sizes = {
        part: [_number(parts.get(part, 0)) for parts in series.values()] for each in series.values() for part in each
    }
    longest = max((size for row in sizes.values() for size in row if _drawable(size) and size > 0), default=1)

    def bar(label: str, size: float) -> _Bar:
        figure = f"{size:,.0f}" if size.is_integer() and abs(size) < 1e15 else _brief(size)
        return _Bar(label, figure, round(100 * max(size, 0) / longest, 1) if _drawable(size) else 0)

    return [(part, len(set(row)) > 1, list(map(bar, series, row, strict=False))) for part, row in sizes.items()]
