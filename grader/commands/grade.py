from collections.abc import Iterator
from pathlib import Path
lazy import json

import click
lazy from rich import progress
lazy from rich.console import Console

from gptkata.grader.commands._classroom import assignment_option
from gptkata.grader.commands._options import json_option, print_json
lazy from gptkata.grader.modes.classroom import assignment as assignments
lazy from gptkata.grader.modes.classroom import output as outputs
lazy from gptkata.grader.modes.classroom.graders import Graders, usual_jobs
lazy from gptkata.grader.modes.classroom.grading import ClassGrading
lazy from gptkata.grader.modes.classroom.intake import read_download
lazy from gptkata.grader.modes.classroom.output import Output
lazy from gptkata.grader.modes.classroom.roster import Roster
lazy from gptkata.grader.reports.classroom import pages, summary, tables
lazy from gptkata.grader.results.classroom import ClassResult, Feedback


@click.command("grade")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Where the results go.")
@assignment_option
@click.option(
    "--roster",
    "roster_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your Canvas or Moodle export. A copy is filled in for upload.",
)
@click.option("--column", help="The roster's column to fill in, if the title does not tell.")
@click.option("--seed", type=int, help="In place of the assignment's.")
@click.option("--jobs", type=click.IntRange(1, 256), help="Submissions at a time. By default one for each core.")
@click.option("--unconfined", is_flag=True, help="Where the system can't confine students' code, run it anyway.")
@json_option
def command(
    path: Path,
    out: Path,
    assignment_file: Path | None,
    roster_file: Path | None,
    column: str | None,
    seed: int | None,
    jobs: int | None,
    unconfined: bool,
    as_json: bool,
) -> None:
    """Grade a class, for instructors.

    PATH is a download from Canvas, Moodle, Blackboard or Gradescope, a folder of students' folders or zips, or one
    submission. Run it again to go on after a stop, or to grade what has changed. The exit status is 0 once the
    results are written, 2 for a wrong call, and 3 if a fault of the grader's own left someone without a score.
    """
    if column and not roster_file:
        raise click.UsageError("--column names a column of the roster, so it needs --roster.")
    if out.resolve() == path.resolve():
        raise click.UsageError(f"--out must not be the submissions' own folder. Try --out {out / 'grades'}.")
    assignment = assignments.read(assignment_file)
    assignment.seed = assignment.seed if seed is None else seed
    roster = Roster.read(roster_file, assignment.title, column) if roster_file else None

    with read_download(path, assignment.katas, ignore=out) as download, outputs.opened(out) as output:
        students = [hand_in.student for hand_in in download.hand_ins]
        grading = ClassGrading(download, roster.complete(students) if roster else students, assignment, output)
        with Graders(assignment, min(jobs or usual_jobs(), len(students)), unconfined) as graders:
            for feedback in _with_progress(grading.run(graders), len(students)):
                page = pages.feedback_page(feedback, assignment.title, assignment.max_score)
                output.write(feedback.mark.page, page.encode())
        files = _write_results(grading.result, roster, output)

    if as_json:
        print_json(tables.as_json(grading.result))
    else:
        click.echo(summary.render(grading.result, grading.recalled, files))
    raise click.exceptions.Exit(3 if grading.result.has_faults else 0)


def _with_progress(feedbacks: Iterator[Feedback], total: int) -> Iterator[Feedback]:
    console = Console(stderr=True)
    columns = ("Grading", progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn(), "left")
    try:
        with progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
            yield from bar.track(feedbacks, total)
    except KeyboardInterrupt:
        click.echo("What was graded is stored. Run the same command to go on.", err=True)
        raise


def _write_results(result: ClassResult, roster: Roster | None, output: Output) -> dict[str, str]:
    """Returns the paths worth telling, each with what it is for."""
    told = {"class.html": "start here", "grades.csv": "a row for each submission", "feedback/": "a page for each"}
    if roster:
        filled, flags = roster.filled([(mark.student, mark.score) for mark in result.marks], result.max_score)
        result.flags += flags
        output.write("upload.csv", filled)
        told["upload.csv"] = f"your roster, with {roster.heading} filled in"
    output.write("grades.csv", tables.grades_csv(result))
    output.write("attention.csv", tables.attention_csv(result))
    output.write("similarity.csv", tables.similarity_csv(result))
    output.write("grades.json", json.dumps(tables.as_json(result), indent=1).encode())
    output.write("class.html", pages.class_page(result).encode())
    if removed := output.remove_outdated():
        told["."] = f"{removed} files of an earlier run no longer apply, and were removed"
    told |= {str(path.relative_to(output.folder)): "the copy that you had edited" for path in output.set_aside}
    return {str(output.folder / name): purpose for name, purpose in told.items()}
