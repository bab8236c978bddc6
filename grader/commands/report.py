from pathlib import Path

import click

from gptkata.grader.commands._interview_gate import practice_folder
from gptkata.grader.commands._options import dir_option, json_option, note_if_unrecorded, print_json
lazy from gptkata.grader.modes.practice import workspace
lazy from gptkata.grader.modes.practice.progress import Progress
lazy from gptkata.grader.reports.progress import render_list, render_mistakes


@click.command("report")
@dir_option
@json_option
def command(folder: Path | None, as_json: bool) -> None:
    """Show your progress and your recurring mistakes."""
    progress = Progress(workspace.find(practice_folder(folder)))
    standings, mistakes = progress.standings(), progress.mistakes()
    if as_json:
        print_json({"exercises": [vars(each) for each in standings], "mistakes": [vars(each) for each in mistakes]})
        return
    click.echo(f"{render_list(standings, None)}\n\n{render_mistakes(mistakes)}")
    if seen := [each.id for each in standings if each.saw_solution]:
        click.echo(f"\nYou read the solution before passing {', '.join(seen)}. `gptkata reset` lets you try again.")
    note_if_unrecorded(progress)
