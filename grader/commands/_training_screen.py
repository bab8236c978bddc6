"""A run on the screen. Samples scroll by; on a terminal, the curve is redrawn below them."""

import shutil
import sys
import time
from typing import Self

import click
from rich.console import Console
from rich.live import Live
from rich.text import Text

from gptkata.grader.reports.training import render_curve, render_milestone, render_opening, render_progress
from gptkata.grader.results.training import Training

_SECONDS_BETWEEN_FRAMES = 0.25


class Screen:
    def __init__(self) -> None:
        # No thread draws, and nothing is redirected, because the learner's code has its output dropped meanwhile.
        console = Console(file=sys.stdout)
        self.live = Live(
            console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
        )
        self.is_live = console.is_interactive
        self.milestones_shown = 0
        self.drawn = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.live.stop()

    def _print(self, text: str) -> None:
        if self.live.is_started:
            self.live.console.print(Text.from_ansi(text))
        else:
            click.echo(text)

    def show(self, run: Training) -> None:
        if run.step == run.resumed_from:
            self._print(f"{render_opening(run)}\n")
        for milestone in run.milestones[self.milestones_shown :]:
            self._print(render_milestone(milestone))
        self.milestones_shown = len(run.milestones)
        if self.is_live and run.step > run.resumed_from and time.monotonic() - self.drawn > _SECONDS_BETWEEN_FRAMES:
            rows = max((rows for rows in (5, 9, 13) if rows + 13 <= shutil.get_terminal_size().lines), default=0)
            curve = f"\n{render_curve(run, rows)}" if rows else ""
            self.live.start()
            self.live.update(Text.from_ansi(f"{curve}\n{render_progress(run)}", no_wrap=True), refresh=True)
            self.drawn = time.monotonic()
