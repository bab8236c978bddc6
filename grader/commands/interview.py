from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gptkata.grader.commands._options import json_option, print_json, warn
lazy from gptkata.grader.commands._interview_live import conduct
lazy from gptkata.grader.commands._interview_output import present_debrief, render_status, shown, status_as_json
lazy from gptkata.grader.modes.interview import finishing, places, running, snapshots
lazy from gptkata.grader.modes.interview.plan import agrees, make_plan
lazy from gptkata.grader.modes.interview.record import Interview
lazy from gptkata.grader.modes.interview.sheet import make_sheet
lazy from gptkata.grader.reports import interview_html
lazy from gptkata.grader.reports.interview import points, render_sheet
lazy from gptkata.grader.results import GraderFault, UsageProblem

_dir_option = click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder to hold the interview, or a workspace to keep it under.",
)


def _plan_options(function: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--round", type=click.Choice(["build", "debug", "oral", "scratch"]), help="By default, build."),
        click.option(
            "--preset",
            type=click.Choice(["attention", "model", "track"]),
            help="What to build, in 20, 45 or 60 minutes. By default, model.",
        ),
        click.option("--steps", multiple=True, metavar="STEP,...", help="Build these, or be asked about them."),
        click.option("--bugs", type=int, help="How many bugs a debug round has. By default, 4."),
        click.option("--minutes", type=float, help="The time allowed, if not the round's own."),
        click.option("--seed", type=int, help="The same seed gives the same bugs and questions."),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}


def _begin(folder: Path | None, **options: Any) -> Interview:
    interview = running.start(make_plan(**options), folder)
    snapshots.start_in_background(interview)
    return interview


def _finished(folder: Path | None) -> Interview:
    interview = places.find_finished(folder)
    if interview is None:
        is_open = places.find_open(folder)
        advice = (
            "`gptkata interview submit` ends the one that is running" if is_open else "`gptkata interview` runs one"
        )
        raise UsageProblem(f"No interview has been submitted {f'in {folder}' if folder else 'here'}. {advice}.")
    if finishing.follow_ups_wait(interview):
        finishing.close_follow_ups(interview)
    return interview


@click.group("interview", invoke_without_command=True)
@_plan_options
@_dir_option
@click.pass_context
def command(ctx: click.Context, folder: Path | None, **options: Any) -> None:
    """Sit a timed mock interview.

    With no subcommand it runs live: coding against the clock in your own editor, then questions, then the debrief.
    Run it again to go on with an interview that you left.
    """
    if ctx.invoked_subcommand:
        if folder or _given(options):
            raise click.UsageError(f"Put the options after `{ctx.invoked_subcommand}`.")
        return
    interview = places.find_open(folder)
    if interview and agrees(interview.plan, _given(options)):
        snapshots.start_in_background(interview)  # a restart of the machine will have ended the first
    elif (
        not interview
        and (last := places.find_finished(folder))
        and finishing.follow_ups_wait(last)
        and agrees(last.plan, _given(options))
    ):
        interview = last
    else:
        interview = _begin(folder, **options, follow_ups=True)
    conduct(interview)


@command.command()
@_plan_options
@_dir_option
@json_option
def start(folder: Path | None, as_json: bool, **options: Any) -> None:
    """Start the clock, with no live screen."""
    interview = _begin(folder, **options)
    if as_json:
        print_json(status_as_json(interview))
    else:
        click.echo(render_status(interview, with_task=True))
        click.echo(f"next: cd {shown(interview.folder)}    and when you are done, gptkata interview submit")


@command.command()
@_dir_option
@json_option
def status(folder: Path | None, as_json: bool) -> None:
    """Show the time left."""
    interview = places.find_open(folder) or places.find_finished(folder) or places.require_open(folder)
    if interview.is_open:
        snapshots.take(interview)
        details, text = {}, render_status(interview)
    else:
        score = finishing.stored_debrief(interview).score
        details = {"score": score}
        text = f"No interview is running. The last one scored {points(score)}: gptkata interview debrief"
    if as_json:
        print_json(status_as_json(interview) | details)
    else:
        click.echo(text)


@command.command()
@_dir_option
@json_option
def submit(folder: Path | None, as_json: bool) -> None:
    """End the interview, and show the debrief."""
    interview = places.require_open(folder)
    try:
        finishing.submit(interview, warn=warn)
    except GraderFault as fault:
        raise GraderFault(f"{fault}\nThe interview is still open, and your work is on record. Submit again.") from None
    if finishing.follow_ups_wait(interview):
        finishing.close_follow_ups(interview)
    present_debrief(interview, as_json)


@command.command()
@_dir_option
@json_option
def debrief(folder: Path | None, as_json: bool) -> None:
    """Show the last interview's debrief again."""
    present_debrief(_finished(folder), as_json)


@command.command()
@click.argument("question", type=int)
@click.argument("count", type=int)
@_dir_option
@json_option
def mark(question: int, count: int, folder: Path | None, as_json: bool) -> None:
    """Self-mark an open QUESTION by the COUNT of key points that you covered."""
    interview = _finished(folder)
    finishing.self_mark(interview, question, count)
    present_debrief(interview, as_json)


@command.command()
@_plan_options
@click.option("--report", type=click.Path(dir_okay=False, path_type=Path), help="Write it as an HTML page instead.")
def sheet(report: Path | None, **options: Any) -> None:
    """Print the answers, so that a friend can run a round."""
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError("--report writes a page. Give it a name such as sheet.html.")
    plan = make_plan(**options, follow_ups=True)
    chosen = _given(options | {"round": plan.round, "seed": plan.seed, "steps": ",".join(plan.steps)})
    flags = " ".join(f"--{name} {value}" for name, value in chosen.items() if name != "steps" or options["steps"])
    made = make_sheet(plan, f"gptkata interview {flags}")
    if report:
        report.write_text(interview_html.render_sheet(made), encoding="utf-8")
        click.echo(f"Wrote {report}")
    else:
        click.echo(render_sheet(made))
