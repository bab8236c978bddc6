from pathlib import Path

import click

from gptkata.grader.commands._interview_gate import interview_folder
from gptkata.grader.commands._options import dir_option, step_argument, workspace_for
lazy from gptkata.grader.commands import _interview_practice
lazy from gptkata.grader.commands._watch_screen import WatchScreen
lazy from gptkata.grader.engine.kata import find_kata
lazy from gptkata.grader.modes.practice import watching


@click.command("watch")
@step_argument
@dir_option
def command(step: str | None, folder: Path | None) -> None:
    """Check on every save, and move on when a step passes."""
    if interview := interview_folder((step,), folder):
        if _interview_practice.watch(interview, step):
            return

    kata = find_kata(step) if step else None
    folder = workspace_for((step,) if step else (), folder)
    with watching.warm_grader() as grade, watching.events(folder) as events:
        screen = WatchScreen(folder, grade)
        screen.check(kata or screen.first_unfinished())
        actions = {watching.SAVED: screen.after_save, **screen.keys}
        try:
            while (event := events.get()) not in ("q", "\x03", "\x04"):
                if event in actions:
                    actions[event]()
        except KeyboardInterrupt:
            pass
