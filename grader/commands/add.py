import os
from pathlib import Path
lazy import shlex

import click

from gptkata.grader.commands._interview_gate import practice_folder
from gptkata.grader.commands._options import complete_step_or_group, dir_option
lazy from gptkata.grader.engine.kata import katas_named
lazy from gptkata.grader.modes.practice import follow_ups, workspace
lazy from gptkata.grader.reports.terminal import as_text, wrap


@click.command("add")
@click.argument("names", metavar="NAME...", nargs=-1, shell_complete=complete_step_or_group)
@dir_option
def command(names: tuple[str, ...], folder: Path | None) -> None:
    """Put follow-up exercises in the workspace. Never overwrites a file.

    A NAME is an exercise such as rope, a group such as inference or by-hand, or all. `gptkata list` shows them.
    """
    katas = katas_named(names)
    if not katas:
        raise click.UsageError("Name an exercise or a group, as in `gptkata add kv_cache`. `gptkata list` shows them.")
    given, folder = folder, workspace.find(practice_folder(folder))
    written = follow_ups.add(folder, katas)
    held = follow_ups.katas_in(folder)
    for kata in katas:
        path = as_text(os.path.relpath(folder / kata.file))
        if kata in written:
            click.echo(f"Wrote {path} ({kata.about['difficulty']}, {kata.about['minutes']} min)")
        else:
            click.echo(f"Kept {path}, which is already there" if kata in held else wrap(follow_ups.in_the_way(kata)))
    if first := next((kata for kata in written + katas if kata in held), None):
        where = f" --dir {as_text(shlex.quote(str(given)))}" if given else ""
        click.echo(f"next: gptkata show {first.id}, fill in the stub, then gptkata check {first.id}{where}")
