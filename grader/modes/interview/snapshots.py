"""Keeps each version of the candidate's files, so that the score can be for the code as it stood at the deadline.

Run as a module, it does so in the background until the deadline or the submit.
"""

import contextlib
import math
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
lazy import subprocess

from gptkata.grader.engine.submission import MAX_FILE_BYTES, Submission
from gptkata.grader.modes.interview.record import Interview
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.interview import clock_face

POLL_SECONDS = 0.5


def _read(interview: Interview) -> dict[str, tuple[bytes, float]]:
    """The content and modification time of each usable file, with the helper files that steps import."""
    found = {}
    for name in {*interview.files, *Submission.read(interview.folder, interview.katas).files}:
        path = interview.folder / name
        with contextlib.suppress(OSError):
            if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
                found[name] = path.read_bytes(), path.stat().st_mtime
    return found


def take(interview: Interview) -> float:
    """Record what has changed, and return the time. A file that has gone keeps its last version."""
    with interview.locked():
        now, deadline = interview.clock(), interview.deadline
        known = interview.files_at()
        changed = {name: file for name, file in _read(interview).items() if known.get(name) != file[0]}
        # Only the first look after the deadline believes modification times. It settles what is scored.
        settled = bool(interview.events("deadline"))
        earliest = math.nextafter(deadline if settled else interview.started, math.inf)
        for name, (content, modified) in changed.items():
            interview.add_version(name, content, max(earliest, min(modified, now)))
        if now > deadline and not settled:
            late = sorted(name for name, (_, modified) in changed.items() if modified > deadline)
            interview.add("deadline", {"changed_unseen": late}, now)
    return max(now, earliest)


def missing(interview: Interview) -> list[str]:
    """A note for each of the round's files that can't be read now."""
    present = _read(interview)
    return [
        f"{name} is missing, unreadable or too large, so its last version on record stands in for it."
        for name in interview.files
        if name not in present
    ]


def doubts(interview: Interview) -> list[str]:
    """A note for each file whose content at the deadline is not known for certain."""
    saved = {name: when - interview.started for when, name in interview.saves(interview.deadline)}
    return [
        f"{name} changed after the deadline, and nothing was recording at the deadline itself. The score is for "
        + (f"its last version on record, saved at {clock_face(saved[name])}." if name in saved else "how it began.")
        for event in interview.events("deadline")
        for name in event.details["changed_unseen"]
    ]


def keep_taking(interview: Interview, sleep: Callable[[float], object] = time.sleep) -> None:
    while interview.is_open and take(interview) <= interview.deadline:
        sleep(min(POLL_SECONDS, max(interview.seconds_left, 0.001)))


def start_in_background(interview: Interview) -> None:
    with contextlib.suppress(OSError):  # without it, modification times and each command's snapshot remain
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(interview.folder)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=os.path.abspath(os.sep),
            start_new_session=True,  # closing the terminal must not end it
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
        process.returncode = 0  # it is meant to outlive this process, so Popen should not warn of that


if __name__ == "__main__":
    with contextlib.suppress(UsageProblem):  # the folder was deleted or moved
        keep_taking(Interview(Path(sys.argv[1])))
