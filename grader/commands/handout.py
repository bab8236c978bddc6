from pathlib import Path

import click

from gptkata.grader.commands._classroom import assignment_option, write_bundle
lazy from gptkata.grader.modes.classroom import assignment, bundles


@click.command("handout")
@assignment_option
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default="handout.zip", show_default=True)
def command(assignment_file: Path | None, out: Path) -> None:
    """Make the zip that students get, for instructors.

    It holds the stubs, a README and a GitHub workflow, and no solutions or checks.
    """
    write_bundle(out, bundles.handout(assignment.read(assignment_file)))
