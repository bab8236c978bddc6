from pathlib import Path

import click

from gptkata.grader.commands._options import complete_step_or_group
lazy from gptkata.grader.engine.kata import core_track, katas_named
lazy from gptkata.grader.engine.request import fresh_seed
lazy from gptkata.grader.modes.classroom.assignment import commented
lazy from gptkata.grader.modes.practice.workspace import write_new
lazy from gptkata.grader.results import UsageProblem


@click.command("assignment")
@click.argument("names", metavar="[EXERCISE|GROUP]...", nargs=-1, shell_complete=complete_step_or_group)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default="assignment.toml", show_default=True)
def command(names: tuple[str, ...], out: Path) -> None:
    """Write a commented assignment file, for instructors.

    It sets the exercises named, or else the core track. It never overwrites a file.
    """
    katas = katas_named(names) or core_track()
    if not write_new(out, commented(katas, fresh_seed()).encode()):
        raise UsageProblem(f"{out} exists already. Edit it, or name another file with --out.")
    click.echo(f"Wrote {out}, which sets {', '.join(kata.id for kata in katas)}.\nnext: edit it, then gptkata handout")
