"""gptkata: write a GPT from stubs, with a grader that names your mistake.

Every command imports this file, so it imports nothing until asked.
"""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gptkata.grader.results import RunResult


def check(*steps: str | int, dir: str | os.PathLike[str] | None = None, seed: int | None = None) -> RunResult:
    """Check some steps, or with none the core track. The result displays itself, and has `passed` and `steps`."""
    from gptkata.grader.modes.practice import notebook

    return notebook.check(steps, dir, seed)


def hint(step: str | int) -> None:
    """Print the next hint for a step."""
    from gptkata.grader.engine.kata import find_kata
    from gptkata.grader.modes.practice import teaching, workspace
    from gptkata.grader.reports.progress import render_hint

    print(render_hint(teaching.next_hint(workspace.find(), find_kata(str(step)))))


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext gptkata` adds the `%%kata` cell magic."""
    from gptkata.grader.modes.practice import notebook

    notebook.register_magic(shell)
