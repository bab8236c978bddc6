"""Where a new interview goes, and how a command finds it again."""

import contextlib
import itertools
import time
from collections.abc import Iterator
from pathlib import Path

from gptkata.grader.modes.interview import RECORD, register
from gptkata.grader.modes.interview.record import Clock, Interview
from gptkata.grader.modes.practice import workspace
from gptkata.grader.results import UsageProblem

SUBFOLDER = "interviews"
_CONFTEST = b'''"""Keeps interviews out of a pytest run of the folder above."""

collect_ignore_glob = ["*"]
'''


def _is_interview(folder: Path) -> bool:
    return (folder / RECORD).is_file()


def _enclosing() -> Path | None:
    here = Path.cwd()
    return next(filter(_is_interview, (here, *here.parents)), None)


def home_for(given: Path | None) -> Path:
    """The folder that interviews are started for: the one given, or else the practice workspace or the current one."""
    if given:
        return given.resolve()
    if inside := _enclosing():
        return inside.parent.parent if inside.parent.name == SUBFOLDER else inside
    return workspace.find_or_here(None)


def practice_workspace(home: Path) -> Path | None:
    """Where mistakes are noted for `review`, if the user has such a place."""
    return next(filter(workspace.is_own, (home, workspace.find_or_here(None), *home.parents)), None)


def fresh_folder(home: Path, may_be_home: bool, round: str, now: float) -> Path:
    """`home` itself if that is allowed and it is new or empty, and otherwise a new folder below it."""
    home.mkdir(parents=True, exist_ok=True)
    if may_be_home and not any(home.iterdir()):
        return home
    with contextlib.suppress(FileExistsError):
        (home / SUBFOLDER).mkdir()
        (home / SUBFOLDER / "conftest.py").write_bytes(_CONFTEST)
    stem = f"{time.strftime('%Y-%m-%d', time.localtime(now))}-{round}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    folder = next(path for name in names if not (path := home / SUBFOLDER / name).exists())
    folder.mkdir()
    return folder


def _circles(given: Path | None, clock: Clock) -> Iterator[list[Interview]]:
    """Groups of interviews that a command could mean, nearest first."""

    def readable(folders: list[Path]) -> list[Interview]:
        found = []
        for folder in filter(_is_interview, dict.fromkeys(folders)):
            with contextlib.suppress(UsageProblem):  # one damaged record must not hide the others
                found.append(Interview(folder, clock))
        return found

    own = given.resolve() if given else _enclosing()
    if own and _is_interview(own):
        yield [Interview(own, clock)]
    yield readable(sorted((home_for(given) / SUBFOLDER).glob("*")))
    if not given:
        yield readable(register.started_from(Path.cwd()))


def find_open(given: Path | None, clock: Clock = time.time) -> Interview | None:
    for circle in _circles(given, clock):
        running = [interview for interview in circle if interview.is_open]
        if len(running) > 1:
            folders = "".join(f"\n  {interview.folder}" for interview in running)
            raise UsageProblem(f"Several interviews are running. Choose one with --dir:{folders}")
        if running:
            return running[0]
    return None


def find_finished(given: Path | None, clock: Clock = time.time) -> Interview | None:
    """The latest in the folder that is meant. Inside an interview's folder, that interview."""
    circles = list(_circles(given, clock))
    nearby = circles[0] if not given and _enclosing() else [each for circle in circles for each in circle]
    return max((each for each in nearby if not each.is_open), key=lambda each: each.started, default=None)


def require_open(given: Path | None, clock: Clock = time.time) -> Interview:
    if interview := find_open(given, clock):
        return interview
    last = " `gptkata interview debrief` shows the last one." if find_finished(given, clock) else ""
    where = f"in {given}" if given else "here"
    raise UsageProblem(f"No interview is running {where}. `gptkata interview start` begins one.{last}")
