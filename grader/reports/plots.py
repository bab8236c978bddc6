"""Charts drawn in a terminal: lines in Braille dots, bars in blocks."""

import math
from itertools import cycle, pairwise

from gptkata.grader.reports.terminal import as_text, style, width
from gptkata.grader.results.labs import BarChart, LineChart

_COLOURS = ("cyan", "yellow", "magenta", "green")
_MARKS = "●■▲◆"  # along a curve, so that it can be told from the others without colour
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # a cell's dots, by row and column
_MARGIN = 8


def figure(value: float) -> str:
    """Three significant digits, and a whole number in full."""
    return f"{value:,.0f}" if abs(value) >= 999.5 or isinstance(value, int) else f"{value:.3g}"


class _Scale:
    def __init__(self, values: list[float], logarithmic: bool, dots: int) -> None:
        self.logarithmic, self.dots = logarithmic, dots
        self.low, self.high = self._along(min(values)), self._along(max(values))

    def _along(self, value: float) -> float:
        return math.log(max(value, 1e-30)) if self.logarithmic else value

    def dot(self, value: float) -> int:
        return round((self._along(value) - self.low) / (self.high - self.low or 1) * (self.dots - 1))

    def label(self, share: float) -> str:
        along = self.low + share * (self.high - self.low)
        return figure(math.exp(along) if self.logarithmic else along)


def draw_lines(chart: LineChart, rows: int = 13) -> str:
    columns = min(width(), 88) - _MARGIN - 3
    across = _Scale(
        [x for curve in chart.curves for x in curve.x] + [chart.x_end] * bool(chart.x_end), chart.log_x, 2 * columns
    )
    up = _Scale([y for curve in chart.curves for y in curve.y] + [0] * (not chart.log_y), chart.log_y, 4 * rows)
    cells: dict[tuple[int, int], str] = {}
    marked: dict[tuple[int, int], str] = {}
    legend = []
    for number, (curve, colour, mark) in enumerate(zip(chart.curves, cycle(_COLOURS), cycle(_MARKS))):
        points = [(across.dot(x), up.dots - 1 - up.dot(y)) for x, y in zip(curve.x, curve.y, strict=True)]
        dots: dict[tuple[int, int], int] = {}
        for (x0, y0), (x1, y1) in pairwise(points[:1] + points):
            length = max(abs(x1 - x0), abs(y1 - y0), 1)
            for i in range(length + 1):
                x, y = round(x0 + (x1 - x0) * i / length), round(y0 + (y1 - y0) * i / length)
                dots[y // 4, x // 2] = dots.get((y // 4, x // 2), 0) | _DOTS[y % 4][x % 2]
        cells |= {place: style(chr(0x2800 + bits), fg=colour) for place, bits in dots.items()}
        if len(chart.curves) > 1:
            last_in_column = {column: row for row, column in dots}
            spaced = list(last_in_column.items())[-1 - 3 * number :: -16] or list(last_in_column.items())[-1:]
            marked |= {(row, column): style(mark, fg=colour) for column, row in spaced}
            legend.append(f"{style(mark, fg=colour)} {curve.name}")
    cells |= marked

    lines = [style(chart.title, bold=True), f"  {chart.y_label}{', log scale' * chart.log_y}"]
    for row in range(rows):
        is_ticked = row % 4 == 0
        axis = f"{up.label(1 - row / (rows - 1)) * is_ticked:>{_MARGIN}} {'┤' if is_ticked else '│'}"
        lines.append((axis + "".join(cells.get((row, column), " ") for column in range(columns))).rstrip())
    first, last = across.label(0), across.label(1)
    name = f"{chart.x_label}{', log scale' * chart.log_x}".center(columns - len(first) - len(last))
    lines += [f"{'':{_MARGIN}} └{'─' * columns}", f"{'':{_MARGIN}}  {first}{name}{last}"]
    return "\n".join(lines + [f"{'':{_MARGIN}}  {'   '.join(legend)}"] * bool(legend))


def bar(share: float, cells: int) -> str:
    full, eighths = divmod(round(share * cells * 8), 8)
    return "█" * full + " ▏▎▍▌▋▊▉"[eighths].strip()


def draw_bars(chart: BarChart) -> str:
    """Panels stand side by side, as many as fit."""
    margin = max(map(len, chart.labels)) + 2
    tallest = max(max(values) for values in chart.series.values())
    abreast = max(1, min(len(chart.series), (width() - margin) // 18))
    panel = (width() - margin - 1) // abreast - 1
    series = list(zip(chart.series.items(), cycle(_COLOURS)))
    lines = [style(chart.title, bold=True)]
    for start in range(0, len(series), abreast):
        group = series[start : start + abreast]
        lines.append(" " * margin + "".join(f" {name:{panel}}" for (name, _), _ in group).rstrip())
        for row, label in enumerate(chart.labels):
            line = f"{as_text(label):>{margin}}"
            for (_, values), colour in group:
                line += f" {values[row]:.2f} " + style(
                    f"{bar(values[row] / tallest, panel - 5):{panel - 5}}", fg=colour
                )
            lines.append(line)
    return "\n".join(lines)
