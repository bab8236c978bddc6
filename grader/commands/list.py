from pathlib import Path

import click

from gptkata.grader.commands._interview_gate import practice_folder
from gptkata.grader.commands._options import dir_option, json_option, note_if_unrecorded, print_json
lazy from gptkata.grader.engine.kata import all_katas, in_teaching_order
lazy from gptkata.grader.modes.practice import workspace
lazy from gptkata.grader.modes.practice.progress import Progress
lazy from gptkata.grader.reports.progress import render_list


@click.command("list")
@dir_option
@json_option
def command(folder: Path | None, as_json: bool) -> None:
    """List every exercise by group, with your status in each."""
    progress = Progress(workspace.find_or_here(practice_folder(folder)))
    standings, current = progress.standings(in_teaching_order(all_katas())), progress.current()
    if as_json:
        print_json({"exercises": [vars(each) for each in standings], "current": current and current.id})
    else:
        click.echo(render_list(standings, current.id if current else None))
        note_if_unrecorded(progress)
