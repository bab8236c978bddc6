from pathlib import Path

import click

from gptkata.grader.commands._interview_gate import interview_folder
from gptkata.grader.commands._options import dir_option, locate, step_argument
lazy from gptkata.grader.commands import _interview_practice
lazy from gptkata.grader.modes.practice.teaching import next_hint
lazy from gptkata.grader.reports.progress import render_hint


@click.command("hint")
@step_argument
@dir_option
@click.option("--level", type=click.IntRange(1, 3), help="Go straight to this level.")
def command(step: str | None, folder: Path | None, level: int | None) -> None:
    """Give the next of three hints, aimed at your last mistake."""
    if interview := interview_folder((step,), folder):
        if _interview_practice.hint(interview, step, level):
            return

    folder, kata = locate(step, folder)
    hint = next_hint(folder, kata, level)
    click.echo(render_hint(hint))
    level = len(hint.texts)
    stronger = f"gptkata hint {kata.id}" + ("" if hint.is_remembered else f" --level {level + 1}")
    click.echo(f"  still stuck: {stronger if level < hint.levels else f'gptkata solution {kata.id}'}")
