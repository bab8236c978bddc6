"""What the Gradescope bundle's scripts run."""

import json
import traceback
from pathlib import Path

import click

from gptkata.grader.modes.classroom import autograder
from gptkata.grader.reports.classroom.gradescope import results
from gptkata.grader.results.classroom import Feedback

_STOPPED = "NOT FULLY GRADED. The autograder was stopped before its end. Submit again, or tell your instructor."
_TOO_SLOW = "NOT FULLY GRADED. Time ran out. If your code is not very slow, tell your instructor."
_FAULT = "NOT FULLY GRADED. The autograder itself failed, which says nothing about your work. Tell your instructor."


def _write(root: Path, feedback: Feedback | None, trouble: str) -> None:
    draft = root / "results" / "draft.json"
    draft.write_text(json.dumps(results(feedback, trouble), indent=1), encoding="ascii")
    draft.replace(draft.with_name("results.json"))


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--try", "trying", is_flag=True, help="FOLDER is the unpacked bundle. Grade its own solutions.")
def main(folder: Path, trying: bool) -> None:
    if trying:
        autograder.try_the_solutions(autograder.read_assignment(folder))
        return click.echo("The solutions pass in this image.")
    feedback = None
    try:
        for feedback, is_complete in autograder.grade(folder, autograder.read_assignment(folder / "source")):
            _write(folder, feedback, "" if is_complete else _STOPPED)
    except Exception as error:
        traceback.print_exc()  # only staff see this
        _write(folder, feedback, _TOO_SLOW if isinstance(error, TimeoutError) else _FAULT)


if __name__ == "__main__":
    main()
