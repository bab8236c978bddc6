"""What the Gradescope bundle's scripts run."""

import json
import traceback
from pathlib import Path

import click

from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.classroom import autograder
from gptkata.grader.reports.classroom.gradescope import results
from gptkata.grader.reports.terminal import render_step
from gptkata.grader.results.classroom import Feedback

_STOPPED = "NOT FULLY GRADED. The autograder was stopped before its end. Submit again, or tell your instructor."
_TOO_SLOW = "NOT FULLY GRADED. Time ran out. If your code is not very slow, tell your instructor."
_FAULT = "NOT FULLY GRADED. The autograder itself failed, which says nothing about your work. Tell your instructor."


def _write(root: Path, feedback: Feedback | None, trouble: str) -> None:
    draft = root / "results" / "draft.json"
    draft.write_text(json.dumps(results(feedback, trouble), indent=1), encoding="ascii")
    draft.replace(draft.with_name("results.json"))


def _try_the_solutions(source: Path) -> None:
    assignment = autograder.read_assignment(source)
    solutions = Submission({kata.file: kata.solution.read_bytes() for kata in assignment.katas})
    for step in autograder.graded_steps(assignment, solutions):
        if step.status != "pass":
            raise click.ClickException(f"A solution does not pass in this image.\n{render_step(step)}")
    click.echo("The solutions pass in this image.")


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--try", "trying", is_flag=True, help="FOLDER is the unpacked bundle. Grade its own solutions.")
def main(folder: Path, trying: bool) -> None:
    if trying:
        return _try_the_solutions(folder)
    feedback = None
    try:
        for feedback, is_complete in autograder.grade(folder, autograder.read_assignment(folder / "source")):
            _write(folder, feedback, "" if is_complete else _STOPPED)
    except Exception as error:
        traceback.print_exc()  # only staff see this
        _write(folder, feedback, _TOO_SLOW if isinstance(error, TimeoutError) else _FAULT)


if __name__ == "__main__":
    main()
