from pathlib import Path

import click

from gptkata.grader.commands._interview_gate import interview_folder
from gptkata.grader.commands._options import dir_option, locate, step_argument
lazy from gptkata.grader.commands import _interview_practice
lazy from gptkata.grader.engine.kata import find_kata
lazy from gptkata.grader.modes.practice.teaching import lesson
lazy from gptkata.grader.modes.practice.workspace import find_or_here
lazy from gptkata.grader.reports.progress import render_lesson


@click.command("show")
@step_argument
@dir_option
def command(step: str | None, folder: Path | None) -> None:
    """Show a step's lesson. By default, the current step's."""
    if interview := interview_folder((step,), folder, search=not step):
        if _interview_practice.show(interview, step):
            return

    kata = find_kata(step) if step else locate(step, folder)[1]
    click.echo(render_lesson(f"{kata.file}: {kata.about['summary']}", lesson(kata)))
    if not kata.number and not (find_or_here(folder) / kata.file).exists():
        click.echo(f"next: gptkata add {kata.id}")
