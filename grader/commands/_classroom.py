"""What the instructor's commands share."""

from pathlib import Path

import click

lazy from gptkata.grader.modes.classroom import bundles

assignment_option = click.option(
    "--assignment",
    "assignment_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="By default assignment.toml in the current folder, or else the core track at 10 points a step.",
)


def write_bundle(path: Path, files: dict[str, bytes]) -> None:
    bundles.write(path, files)
    click.echo(f"Wrote {path}, with {len(files)} files.")
