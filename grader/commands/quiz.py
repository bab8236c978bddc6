from pathlib import Path
lazy import shlex

import click

from gptkata.grader.commands._interview_gate import practice_folder
from gptkata.grader.commands._options import complete_step_or_group, dir_option
lazy from gptkata.grader.commands._asking import ask, remember, tally
lazy from gptkata.grader.engine.kata import katas_named
lazy from gptkata.grader.engine.request import fresh_seed
lazy from gptkata.grader.modes.interview import oral
lazy from gptkata.grader.modes.interview.oral.replies import is_missed
lazy from gptkata.grader.modes.practice import follow_ups, workspace

_DEFAULT_COUNT = 8


@click.command("quiz")
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=complete_step_or_group)
@click.option("--count", type=int, help=f"How many questions to ask. By default, {_DEFAULT_COUNT}.")
@click.option("--seed", type=int, help="Repeat the questions and numbers of an earlier quiz.")
@dir_option
def command(names: tuple[str, ...], count: int | None, seed: int | None, folder: Path | None) -> None:
    """Answer an interviewer's follow-up questions, with no clock.

    A NAME is an exercise, a group, or all. With none, the questions are on the core track and the follow-ups that
    you have added; --seed alone means the core track, so that it gives everyone the same quiz.

    It needs no workspace. In one, the questions you miss come back in `gptkata review`.
    """
    folder = workspace.find_or_here(practice_folder(folder))
    if not names and seed is None and (added := [kata.id for kata in follow_ups.katas_in(folder) if not kata.number]):
        names = ("core", *added)
    about, seed = katas_named(names) if names else [], fresh_seed() if seed is None else seed
    questions = oral.draw_up_to(seed, _DEFAULT_COUNT, about) if count is None else oral.draw(seed, count, about)
    count = len(questions)
    is_kept = workspace.is_own(folder)
    click.echo("Type `skip` to see an answer, or press Ctrl-D to stop.")
    replies: list[oral.Reply] = []
    for number, question in enumerate(questions, 1):
        if (reply := ask(question, number, count)) is None:
            click.echo(f"The input ended after {len(replies)} of {count} questions. The rest don't count.")
            break
        replies.append(reply)
        is_kept = is_kept and remember(folder, question, reply)
    again = f"{shlex.join(['gptkata', 'quiz', *names])} " * bool(names) + f"--seed {seed}"
    click.echo("\n".join(["", *tally(replies), f"  {again} repeats these questions"]))
    if any(is_missed(reply.score) for reply in replies):
        advice = "next: gptkata review" if is_kept else "To have missed questions come back, run this in a workspace."
        click.echo(f"  {advice}")
