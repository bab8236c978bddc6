from pathlib import Path

import click

from gptkata.grader.commands._interview_gate import practice_folder
from gptkata.grader.commands._options import dir_option


@click.command("quiz")
@click.option("--count", type=int, default=8, show_default=True, help="How many questions to ask.")
@click.option("--seed", type=int, help="Repeat the questions and numbers of an earlier quiz.")
@dir_option
def command(count: int, seed: int | None, folder: Path | None) -> None:
    """Answer an interviewer's follow-up questions, with no clock.

    It needs no workspace. In one, the questions you miss come back in `gptkata review`.
    """
    from gptkata.grader.commands._asking import ask, remember, tally
    from gptkata.grader.engine.request import fresh_seed
    from gptkata.grader.modes.interview import oral
    from gptkata.grader.modes.interview.oral.replies import is_missed
    from gptkata.grader.modes.practice import workspace

    seed = fresh_seed() if seed is None else seed
    questions = oral.draw(seed, count)
    folder = workspace.find_or_here(practice_folder(folder))
    is_kept = workspace.is_own(folder)
    click.echo("Type `skip` to see an answer, or press Ctrl-D to stop.")
    replies: list[oral.Reply] = []
    for number, question in enumerate(questions, 1):
        if (reply := ask(question, number, count)) is None:
            click.echo(f"The input ended after {len(replies)} of {count} questions. The rest don't count.")
            break
        replies.append(reply)
        is_kept = is_kept and remember(folder, question, reply)
    click.echo("\n".join(["", *tally(replies), f"  --seed {seed} repeats these questions"]))
    if any(is_missed(reply.score) for reply in replies):
        advice = "next: gptkata review" if is_kept else "To have missed questions come back, run this in a workspace."
        click.echo(f"  {advice}")
