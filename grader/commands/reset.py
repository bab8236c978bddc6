import os
from pathlib import Path

import click

from gptkata.grader.commands._interview_gate import interview_folder
from gptkata.grader.commands._options import dir_option, locate, step_argument
lazy from gptkata.grader.commands import _interview_practice
lazy from gptkata.grader.modes.practice import follow_ups


@click.command("reset")
@step_argument
@dir_option
def command(step: str | None, folder: Path | None) -> None:
    """Put a step's stub back, and keep a copy of your work."""
    if interview := interview_folder((step,), folder):
        _interview_practice.reset(interview, step)
        return

    folder, kata = locate(step, folder)
    backup = follow_ups.replace(folder, kata, kata.stub.read_bytes())
    click.echo(f"{kata.file} is a stub again." + (f" Your work is in {os.path.relpath(backup)}" if backup else ""))
