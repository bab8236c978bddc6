from pathlib import Path

import click

from gptkata.grader.commands._classroom import assignment_option, write_bundle
lazy from gptkata.grader.modes.classroom import assignment as assignments
lazy from gptkata.grader.modes.classroom import bundles


@click.command("gradescope")
@assignment_option
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default="autograder.zip", show_default=True)
def command(assignment_file: Path | None, out: Path) -> None:
    """Make a Gradescope autograder, for instructors.

    It holds the solutions and the checks, so keep it from students.
    """
    assignment = assignments.read(assignment_file)
    write_bundle(out, bundles.autograder(assignment))
    click.echo(
        f"next: upload it under Configure Autograder, and set the autograder's points to {assignment.max_score:g}"
    )
