from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from string import ascii_lowercase

import click
lazy from rich.console import Console
lazy from rich.progress import Progress as Bars

from gptkata.grader.commands._options import dir_option, json_option, print_json
from gptkata.grader.commands._training_options import SEED, STEPS, check_output, home
lazy from gptkata.grader.commands._asking import read_line
lazy from gptkata.grader.modes import labs
lazy from gptkata.grader.modes.labs import Progress, questions
lazy from gptkata.grader.modes.training import places
lazy from gptkata.grader.reports.as_json import SCHEMA
lazy from gptkata.grader.reports.labs import lab_as_json, render_question, render_result
lazy from gptkata.grader.reports.labs_html import render_lab
lazy from gptkata.grader.reports.terminal import as_text
lazy from gptkata.grader.reports.training import near
lazy from gptkata.grader.results.labs import Question


def _complete(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    return [name for name in questions() if name.startswith(incomplete)]


@click.command("lab")
@click.argument("name", required=False, shell_complete=_complete)
@click.option("--predict", metavar="LETTER", help="Your prediction, so that it is not asked for.")
@click.option("--seed", type=SEED, default=0, metavar="N", help="For the weights, batches and samples. By default, 0.")
@click.option("--steps", type=STEPS, metavar="N", help="For each model that the lab trains.")
@click.option(
    "--report", type=click.Path(dir_okay=False, path_type=Path), help="In place of gptkata-runs/lab-NAME.html."
)
@dir_option
@json_option
def command(
    name: str | None,
    predict: str | None,
    seed: int,
    steps: int | None,
    report: Path | None,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Predict, then see, why a part of a GPT is there.

    With no NAME, lists the labs.
    """
    if name is None:
        return _list(questions(), as_json)
    question, folder = labs.find(name), home(folder)
    prediction = None if predict is None else _choice(question, predict)
    if predict is not None and prediction is None:
        raise click.UsageError(f"--predict takes {_letters(question)}.")
    if report:
        check_output("--report", report, ".html")
    else:
        places.make_runs_folder(folder)
    if not as_json:
        click.echo(render_question(question))
        prediction = _ask(question) if predict is None else prediction
    with _progress_bar(hidden=as_json) as progress:
        result = labs.run(question, prediction, seed, steps, progress)
    if not as_json:
        click.echo(f"\n{render_result(result)}")

    page = report or places.lab_page(folder, question.name)
    page.write_text(render_lab(result), encoding="utf-8")
    if as_json:
        print_json(lab_as_json(result) | {"page": str(page.resolve())})
    else:
        click.echo(f"\nWrote {as_text(near(page))}")


def _list(questions: dict[str, Question], as_json: bool) -> None:
    if as_json:
        print_json({"schema": SCHEMA, "labs": [vars(question) for question in questions.values()]})
    else:
        click.echo("".join(f"{name:11}{question.title}\n" for name, question in questions.items()), nl=False)
        click.echo(f"  next: gptkata lab {next(iter(questions))}")


def _letters(question: Question) -> str:
    return f"a letter from a to {ascii_lowercase[len(question.choices) - 1]}"


def _choice(question: Question, typed: str) -> int | None:
    """By its letter, or typed out."""
    typed = typed.strip().lower().strip("().")
    return next((i for i, text in enumerate(question.choices) if typed in (ascii_lowercase[i], text.lower())), None)


def _ask(question: Question) -> int | None:
    while typed := read_line("Your prediction, or Enter to skip > "):
        if (choice := _choice(question, typed)) is not None:
            return choice
        click.echo(f"  Type {_letters(question)}.")
    return None


@contextmanager
def _progress_bar(hidden: bool) -> Iterator[Progress]:
    console = Console(stderr=True)
    with Bars(console=console, transient=True, refresh_per_second=4, disable=hidden or not console.is_terminal) as bars:
        task = bars.add_task("starting", total=None)

        def progress(doing: str, done: int, total: int) -> None:
            if done == 1:
                bars.reset(task, total=total, description=doing)
            bars.update(task, completed=done)

        yield progress
