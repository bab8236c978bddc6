import subprocess
import sys
import time
from pathlib import Path

import pytest

from gptkata.grader.engine.catalogue import apply_edits
from gptkata.grader.engine.kata import all_katas, core_track, find_kata
from gptkata.grader.modes.practice import workspace

ANSWERS = Path(__file__).parent / "answers"
COMMAND = [sys.executable, "-P", "-m", "gptkata.cli"]
ALL_SOLUTIONS = {kata.file: kata.solution.read_text(encoding="utf-8") for kata in all_katas()}
SOLUTIONS = {kata.file: ALL_SOLUTIONS[kata.file] for kata in core_track()}


def thorough_if(condition):
    return [pytest.mark.thorough] if condition else []


def one_in(every, cases):
    """All the cases, as parameters of which CI runs only a sample."""
    return [pytest.param(*case, marks=thorough_if(number % every)) for number, case in enumerate(cases)]


def files_in(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in Path(folder).glob("*.py")}


def edited(step, *edits, base=SOLUTIONS):
    """All the files of an answer, with (old, new) edits made to one step."""
    kata = find_kata(step)
    return base | {kata.file: apply_edits(base.get(kata.file) or ALL_SOLUTIONS[kata.file], edits)}


def write_workspace(folder, files=None):
    workspace.create(folder)
    for name, text in (files or {}).items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def gptkata(*args, **options):
    """Run the real command."""
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 120} | options
    return subprocess.run([*COMMAND, *map(str, args)], **options)


def messages(step):
    return "\n".join(check.message for check in step.checks if check.message)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
