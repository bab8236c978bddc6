from pathlib import Path

import click
lazy from rich.console import Console
lazy from rich.syntax import Syntax

from gptkata.grader.commands._interview_gate import interview_folder
from gptkata.grader.commands._options import dir_option, locate, step_argument
lazy from gptkata.grader.commands import _interview_practice
lazy from gptkata.grader.modes.practice.progress import Progress
lazy from gptkata.grader.modes.practice.teaching import diff_against_solution
lazy from gptkata.grader.reports.terminal import as_text


@click.command("solution")
@step_argument
@dir_option
@click.option("--yes", "-y", is_flag=True, help="Show it without asking, even if you have not passed.")
def command(step: str | None, folder: Path | None, yes: bool) -> None:
    """Show the reference answer, and how yours differs."""
    if interview := interview_folder((step,), folder):
        _interview_practice.refuse_solution(interview, step)

    folder, kata = locate(step, folder)
    progress = Progress(folder)
    if progress.status(kata) != "pass":
        if not yes:
            click.confirm(f"You have not passed {kata.id} yet. Show its solution anyway?", abort=True)
        progress.history.add("solution", {kata.id: {}})

    console = Console()
    diff = as_text(diff_against_solution(folder, kata)) or "Yours is the same."
    for title, text, language in (
        (f"The reference for {kata.id}", kata.solution.read_text(encoding="utf-8"), "python"),
        ("From yours (-) to the reference (+)", diff, "diff"),
    ):
        console.rule(title)
        console.print(Syntax(text, language, theme="ansi_dark").highlight(text), soft_wrap=True)
