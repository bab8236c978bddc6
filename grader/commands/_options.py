"""Arguments that several commands share.

`--help` imports every command, so commands import what they need only when they run.
"""

from pathlib import Path
lazy import json

import click

lazy from gptkata.grader.engine.kata import GROUPS, Kata, all_katas, find_kata, spelled
lazy from gptkata.grader.modes.practice import workspace
lazy from gptkata.grader.modes.practice.progress import Progress
lazy from gptkata.grader.results import UsageProblem

WHEN_ALL_PASS = "gptkata train, gptkata interview, or gptkata list for follow-ups"


def complete_step(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    ids, titles = [kata.id for kata in all_katas()], [kata.title for kata in all_katas()]
    return [name for name in dict.fromkeys(ids + titles * bool(incomplete)) if name.startswith(incomplete)]


def complete_step_or_group(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    groups = [name for name in map(spelled, GROUPS) if name.startswith(incomplete)]
    return list(dict.fromkeys(complete_step(ctx, param, incomplete) + groups))


step_argument = click.argument("step", required=False, shell_complete=complete_step)
dir_option = click.option(
    "--dir",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The workspace. By default it is found from the current folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
seed_option = click.option("--seed", type=int, help="Repeat the inputs and weights of an earlier run.")
cold_option = click.option("--cold", is_flag=True, help="Neither use nor start a background process.")
report_option = click.option(
    "--report", type=click.Path(dir_okay=False, path_type=Path), help="Also write an HTML page."
)


def check_report_path(report: Path | None) -> None:
    if report and report.suffix.lower() in (".py", ".ipynb"):
        raise click.UsageError(f"--report would overwrite {report}. Give it a name such as report.html.")
    if report and not report.parent.is_dir():
        raise click.UsageError(f"--report can't be written, because there is no folder {report.parent}.")


def workspace_for(steps: tuple[str, ...], folder: Path | None) -> Path:
    """A step that is given as a path says which folder is meant."""
    named = {Path(step).parent.resolve() for step in steps if Path(step).name != step}
    if len(named | ({folder.resolve()} if folder else set())) > 1:
        raise UsageProblem("Those steps are in different folders. Check one folder at a time.")
    try:
        return workspace.find(folder or next(iter(named), None))
    except UsageProblem:
        # A file such as bpe.py does not make its folder a workspace, unless that is the exercise asked for.
        if not folder and not named and any(Path(find_kata(step).file).is_file() for step in steps):
            return Path.cwd()
        raise


def locate(step: str | None, folder: Path | None) -> tuple[Path, Kata]:
    """The workspace, and the step that was named or else the current one."""
    kata = find_kata(step) if step else None
    folder = workspace_for((step,) if step else (), folder)
    kata = kata or Progress(folder).current()
    if kata is None:
        raise UsageProblem(
            "Every step passes, so there is no current one. Name the step you mean, such as step3, "
            "or take on another with `gptkata add`."
        )
    return folder, kata


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def warn(message: str) -> None:
    click.echo(message, err=True)


def note_if_unrecorded(progress: Progress) -> None:
    if not progress.history.is_kept:
        warn("No progress is kept in this folder. If it is yours, `gptkata init` starts that and overwrites nothing.")
