from pathlib import Path
lazy import shlex

import click

lazy from gptkata.grader.engine.kata import core_track
lazy from gptkata.grader.modes.practice import workspace
lazy from gptkata.grader.modes.practice.notebook import FILE_NAME, write


@click.command("init")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--notebook", is_flag=True, help="Also write one notebook for Jupyter or Colab.")
def command(folder: Path | None, notebook: bool) -> None:
    """Make a workspace of stubs. Never overwrites a file.

    DIR is ./workspace by default, or the current folder if that is a workspace already.
    """
    folder = folder or workspace.default_location()
    written = len(workspace.create(folder))
    kept = len(core_track()) - written
    click.echo(
        f"{folder.resolve()}: wrote {written} stubs" + (f", and kept the {kept} already there." if kept else ".")
    )
    if notebook:
        click.echo(f"{'Wrote' if write(folder) else 'Kept'} {folder / FILE_NAME}. Open it in Jupyter or Colab.")
    found_from_here = folder.resolve() in (Path.cwd(), Path.cwd() / workspace.DEFAULT_NAME)
    click.echo("next: " + ("" if found_from_here else f"cd {shlex.quote(str(folder))}, then ") + "gptkata show")
