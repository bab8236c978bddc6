import time
from pathlib import Path
lazy from dataclasses import asdict

import click

from gptkata.grader.commands._interview_gate import practice_folder
from gptkata.grader.commands._options import dir_option, json_option, print_json
lazy from gptkata.grader.commands import _reviewing
lazy from gptkata.grader.engine import warm
lazy from gptkata.grader.modes.practice import workspace
lazy from gptkata.grader.modes.review import schedule
lazy from gptkata.grader.results import UsageProblem

clock = time.time


@click.command("review")
@click.option("--count", type=click.IntRange(min=1), default=10, show_default=True, help="The most to go through.")
@click.option("--all", "everything", is_flag=True, help="Include what is not due yet.")
@click.option("--list", "only_list", is_flag=True, help="Show the schedule and ask nothing.")
@json_option
@dir_option
def command(count: int, everything: bool, only_list: bool, as_json: bool, folder: Path | None) -> None:
    """Go over missed questions and past mistakes that are due.

    A mistake comes back as a file with that one bug in it, apart from your own work. --json prints the schedule.
    """
    folder = workspace.find(practice_folder(folder))
    if not workspace.is_own(folder):
        raise UsageProblem(f"No history is kept in {folder}. `gptkata init` there starts one, and keeps your files.")
    items, now = schedule.items(folder), clock()
    if as_json:
        print_json({"schema": 1, "items": [asdict(item) | {"is_due": item.is_due(now)} for item in items]})
    elif only_list:
        click.echo(_reviewing.render_schedule(items, now) or _reviewing.outlook(items, now))
    else:
        _reviewing.run(folder, [item for item in items if everything or item.is_due(now)][:count], clock, warm.grade)
