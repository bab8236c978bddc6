"""A lab's question and result, for a terminal and as JSON."""

import textwrap
from dataclasses import asdict
from itertools import zip_longest
from string import ascii_lowercase
from typing import Any

from gptkata.grader.reports.as_json import SCHEMA
from gptkata.grader.reports.plots import draw_bars, draw_lines, figure
from gptkata.grader.reports.terminal import as_text, mark, style, width, wrap
from gptkata.grader.reports.training import on_one_line
from gptkata.grader.results.labs import LabResult, LineChart, Question


def render_question(question: Question) -> str:
    choices = [f"  {letter}. {choice}" for letter, choice in zip(ascii_lowercase, question.choices, strict=False)]
    return "\n".join([style(question.title, bold=True), wrap(question.setup), "", wrap(question.text), *choices])


def _side_by_side(columns: dict[str, list[str]], sizes: list[int], align: str) -> list[str]:
    """Each column's heading is wrapped to its size. The first column is always aligned to the left."""
    headings = [textwrap.wrap(name, size) for name, size in zip(columns, sizes, strict=True)]
    tallest = max(map(len, headings))
    headings = [[""] * (tallest - len(lines)) + lines for lines in headings]

    def row(cells: tuple[str, ...]) -> str:
        padded = [f"{cell:{align if i else '<'}{sizes[i]}}" for i, cell in enumerate(cells)]
        return f"  {'   '.join(padded)}".rstrip()

    above = [style(row(cells), bold=True) for cells in zip(*headings, strict=True)]
    return above + [row(cells) for cells in zip_longest(*columns.values(), fillvalue="")]


def _table(figures: dict[str, dict[str, float]]) -> str:
    names = next(iter(figures.values()))
    columns = {"": list(figures)} | {name: [figure(row[name]) for row in figures.values()] for name in names}
    room = (width() - 3 - max(map(len, figures))) // len(names) - 3
    sizes = [max(min(len(name), room), *map(len, cells + name.split())) for name, cells in columns.items()]
    return "\n".join(_side_by_side(columns, sizes, ">"))


def _samples(samples: dict[str, str]) -> str:
    size = width() // len(samples) - 3
    texts = {name: as_text(on_one_line(text)) for name, text in samples.items()}
    if size < 20:
        return "\n".join(f"  {style(name, bold=True)}\n{wrap(text, 4)}" for name, text in texts.items())
    columns = {name: textwrap.wrap(text, size) for name, text in texts.items()}
    return "\n".join(_side_by_side(columns, [size] * len(columns), "<"))


def render_result(result: LabResult) -> str:
    found = result.findings
    parts = [draw_lines(chart) if isinstance(chart, LineChart) else draw_bars(chart) for chart in found.charts]
    parts += [_samples(found.samples)] if found.samples else []
    sign = "" if result.prediction is None else f"{mark('pass' if result.prediction == found.outcome else 'fail')} "
    verdict = sign + style(wrap(result.verdict, 2).lstrip(), bold=True)
    return "\n\n".join([*parts, _table(found.figures), verdict, *map(wrap, found.lines)])


def lab_as_json(result: LabResult) -> dict[str, Any]:
    """Choices are given by their letters."""
    prediction = None if result.prediction is None else ascii_lowercase[result.prediction]
    about = {"schema": SCHEMA, "seed": result.seed, "prediction": prediction} | asdict(result.question)
    return about | asdict(result.findings) | {"outcome": ascii_lowercase[result.findings.outcome]}
