"""A lab's result as one self-contained page."""

import io
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from gptkata.grader.reports.html import render
from gptkata.grader.reports.plots import figure
from gptkata.grader.results.labs import BarChart, LabResult, LineChart

# matplotlib takes only fixed colours, so these stand in for the page's, which follow its light or dark theme.
_THEME = {name: f"#01020{number}" for number, name in enumerate(["ink", "rule", "accent", "error", "pass", "fail"])}
_SERIES = [(_THEME["accent"], "-"), (_THEME["error"], "--"), (_THEME["pass"], "-."), (_THEME["fail"], ":")]
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], _THEME["ink"]),
    **dict.fromkeys(["axes.edgecolor", "grid.color", "xtick.color", "ytick.color"], _THEME["rule"]),
}


def _draw_lines(canvas: Figure, chart: LineChart) -> None:
    axes = canvas.subplots()
    for curve, (colour, dashes) in zip(chart.curves, cycle(_SERIES)):
        line = dashes + "o" * (len(curve.x) <= 12)
        # Unclipped and on top, since a loss of 0 lies on the axis.
        axes.plot(curve.x, curve.y, line, color=colour, markersize=4, label=curve.name, clip_on=False, zorder=3)
    axes.set(xlabel=chart.x_label + ", log scale" * chart.log_x, ylabel=chart.y_label + ", log scale" * chart.log_y)
    if chart.log_x:
        axes.set_xscale("log", base=2)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    if chart.log_y:
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    else:
        axes.set_ylim(bottom=0)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: figure(value)))
        axis.set_minor_formatter(NullFormatter())
    axes.grid(linewidth=0.6)
    canvas.legend(loc="outside upper center", ncols=len(chart.curves))


def _draw_bars(canvas: Figure, chart: BarChart) -> None:
    panels = canvas.subplots(1, len(chart.series), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (name, values), (colour, _) in zip(panels, chart.series.items(), cycle(_SERIES)):
        axes.bar_label(axes.barh(chart.labels, values, color=colour), fmt="%.2f", padding=2, fontsize="small")
        axes.set_title(name, fontsize="medium", loc="left")
        axes.margins(x=0.3)
    panels[0].invert_yaxis()


def _svg(chart: LineChart | BarChart) -> str:
    drawn = io.StringIO()
    with matplotlib.rc_context(matplotlib.rcParamsDefault | _STYLE | {"svg.hashsalt": chart.title}):
        canvas = Figure(figsize=(7, 3.2), layout="constrained")
        if isinstance(chart, LineChart):
            _draw_lines(canvas, chart)
        else:
            _draw_bars(canvas, chart)
        canvas.savefig(
            drawn, format="svg", transparent=True, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    svg = drawn.getvalue()
    for name, stand_in in _THEME.items():
        svg = svg.replace(stand_in, f"var(--{name})")
    return svg[svg.index("<svg") :]


def render_lab(result: LabResult) -> str:
    charts = [(chart.title, _svg(chart)) for chart in result.findings.charts]
    return render("lab.html.jinja", result=result, charts=charts, figure=figure)
