"""The track as one notebook, and the result of a check as a notebook shows it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy import click
lazy import nbformat
lazy from IPython.core.error import UsageError
lazy from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from gptkata.grader.engine.kata import core_track, find_kata
from gptkata.grader.modes.practice import checking, follow_ups, teaching, workspace
from gptkata.grader.reports import html, terminal
from gptkata.grader.results import RunResult, UsageProblem

FILE_NAME = "gptkata.ipynb"
MAGIC = "kata"
_INTRODUCTION = f"""# Write a GPT

Run the next cell once. Then fill in each step and run its cell: `%%{MAGIC}` saves it as the step's file and checks it.
When you are stuck, run `gptkata.hint("step3")` in a new cell.

On Colab, with Python 3.15, install the kit first: upload its wheel, and run `%pip install ./gptkata-*.whl`."""


@dataclass(repr=False)
class Outcome(RunResult):
    """A result that displays itself: as HTML in a notebook, and as text elsewhere."""

    def __repr__(self) -> str:
        return click.unstyle(terminal.render_run(self))

    def _repr_html_(self) -> str:
        return html.render_fragment(self)


def check(steps: tuple[str | int, ...], folder: str | os.PathLike[str] | None, seed: int | None) -> Outcome:
    katas = [find_kata(str(step)) for step in steps] or core_track()
    run = checking.check(workspace.find(Path(folder) if folder else None), katas, seed)
    return Outcome(run.seed, run.steps)


def register_magic(shell: Any) -> None:
    folder = Path.cwd()
    workspace.create(folder)  # on Colab the notebook arrives alone
    saved_from_cells: set[bytes] = set()

    def save_and_check(line: str, cell: str) -> Outcome:
        """Save this cell as a step's file, and check it."""
        try:
            kata = find_kata(line.strip())
            path, content = folder / kata.file, cell.encode()
            if path.exists() and path.read_bytes() in saved_from_cells:
                path.write_bytes(content)
            elif backup := follow_ups.replace(folder, kata, content):  # it may have been edited outside the notebook
                print(f"{kata.file} had other content, now kept as {backup.relative_to(folder)}")
        except UsageProblem as problem:
            raise UsageError(str(problem)) from None
        saved_from_cells.add(content)
        return check((kata.id,), folder, None)

    shell.register_magic_function(save_and_check, "cell", MAGIC)


def write(folder: Path) -> bool:
    """Write the notebook, with the steps as they now stand, unless there is one. Returns whether it did."""
    cells = [new_markdown_cell(_INTRODUCTION), new_code_cell("import gptkata\n%load_ext gptkata")]
    for kata in follow_ups.katas_in(folder):
        # Lessons are laid out for a terminal, so their line breaks and indents are kept.
        lesson = teaching.lesson(kata).replace("## ", "#### ").replace("\n  ", "\n&emsp;").replace("\n", "  \n")
        source = (folder / kata.file).read_text(encoding="utf-8-sig", errors="replace")
        name = f"Step {kata.number}" if kata.number else kata.id
        cells.append(new_markdown_cell(f"## {name}: {kata.about['summary']}\n\n{lesson}"))
        cells.append(new_code_cell(f"%%{MAGIC} {kata.id}\n{source.rstrip()}"))
    cells += [new_markdown_cell("## The whole core track"), new_code_cell("gptkata.check()")]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    return workspace.write_new(folder / FILE_NAME, nbformat.writes(notebook).encode())
