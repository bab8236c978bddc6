"""What a bare `gptkata` says."""

import os

import click

from gptkata.grader.commands._interview_gate import interview_folder
from gptkata.grader.commands._options import WHEN_ALL_PASS, note_if_unrecorded
from gptkata.grader.modes.practice import workspace
from gptkata.grader.modes.practice.progress import Progress
from gptkata.grader.reports.progress import render_list
from gptkata.grader.reports.terminal import as_text
from gptkata.grader.results import UsageProblem
lazy from gptkata.grader.commands.interview import status


def welcome() -> None:
    if interview := interview_folder((), None, search=False):
        click.get_current_context().invoke(status, folder=interview)
        return
    try:
        folder = workspace.find()
    except UsageProblem:
        click.echo("Write a GPT in eight steps, with a grader that names your mistake.\n")
        click.echo("There is no workspace here yet.\nnext: gptkata init    (gptkata --help lists every command)")
        return
    progress = Progress(folder)
    kata = progress.current()
    click.echo(f"Workspace: {as_text(str(folder))}\n\n{render_list(progress.standings(), kata.id if kata else None)}\n")
    note_if_unrecorded(progress)
    if kata is None:
        click.echo(f"You have written a GPT.\nnext: {WHEN_ALL_PASS}\n      gptkata review, for your past mistakes")
        return
    click.echo(f"You are on {kata.id}. Edit {as_text(os.path.relpath(folder / kata.file))}, then:")
    moves = {
        "show": "the lesson",
        f"check {kata.id}": "check it once",
        "watch": "check it on every save",
        "hint": "when you are stuck",
        "list": "follow-ups to add, such as the KV cache",
    }
    for move, purpose in moves.items():
        click.echo(f"  gptkata {move:{max(map(len, moves))}}   {purpose}")
