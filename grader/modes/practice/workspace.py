"""A learner's folder: finding it, filling it with stubs, and replacing a file without losing it."""

import os
import time
from pathlib import Path

from gptkata.grader.engine.kata import Kata, all_katas, core_track
from gptkata.grader.engine.submission import digest_of
from gptkata.grader.results import UsageProblem

STATE_FOLDER = ".gptkata"
DEFAULT_NAME = "workspace"
_CONFTEST = '''"""Lets plain `pytest`, and your editor's test panel, run the kata's checks."""

from gptkata.grader.modes.practice.pytest_hooks import *  # noqa: F403
'''


def _is_workspace(folder: Path) -> bool:
    return os.path.isdir(folder / STATE_FOLDER) or any(os.path.exists(folder / kata.file) for kata in core_track())


def find(given: Path | None = None) -> Path:
    """`given`, or else the current folder, its `workspace` subfolder, or the nearest parent that is a workspace."""
    if given:
        if _is_workspace(given) or any((given / kata.file).exists() for kata in all_katas()):
            return given.resolve()
        raise UsageProblem(f"{given} holds no step files. `gptkata init {given}` puts the stubs there.")
    here = Path.cwd()
    for folder in (here, here / DEFAULT_NAME, *here.parents):
        if _is_workspace(folder):
            return folder
    raise UsageProblem("There is no workspace here. Make one with `gptkata init`, or point to one with --dir.")


def find_or_here(given: Path | None) -> Path:
    """For commands that have something to say before there is a workspace."""
    try:
        return find(given)
    except UsageProblem:
        return given or Path.cwd()


def default_location() -> Path:
    return Path() if _is_workspace(Path.cwd()) else Path(DEFAULT_NAME)


def write_new(path: Path, content: bytes) -> bool:
    """Write a file unless there is one. Returns whether it did."""
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True


def create(folder: Path) -> list[Kata]:
    """Add what is missing, and return the katas whose stubs were."""
    (folder / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
    write_new(folder / STATE_FOLDER / ".gitignore", b"*\n")
    (folder / STATE_FOLDER / "owner").write_bytes(_owner_mark())
    write_new(folder / "conftest.py", _CONFTEST.encode())
    return [kata for kata in core_track() if write_new(folder / kata.file, kata.stub.read_bytes())]


def is_own(folder: Path) -> bool:
    """Whether this user ran `init` there. A folder that someone handed in may well come with its state folder."""
    owner = folder / STATE_FOLDER / "owner"
    return owner.is_file() and not owner.parent.is_symlink() and owner.read_bytes() == _owner_mark()


def _owner_mark() -> bytes:
    """Stays the same when a workspace is moved, and does not give the user's name away."""
    return digest_of({"home": os.fsencode(os.path.expanduser("~"))}).encode()


def replace(folder: Path, kata: Kata, content: bytes) -> Path | None:
    """Give the step's file new content. Returns where the old content was put, if there was any to lose."""
    path = folder / kata.file
    old = path.read_bytes() if path.exists() else None
    if old == content:
        return None
    backup = None
    if old is not None and old != kata.stub.read_bytes():
        backups = folder / STATE_FOLDER / "backups"
        backups.mkdir(parents=True, exist_ok=True)
        stem, number = f"{kata.module}-{time.strftime('%Y%m%d-%H%M%S')}", 1
        while not write_new(backup := backups / f"{stem}{f'-{number}' * (number > 1)}.py", old):
            number += 1
    path.write_bytes(content)
    return backup
