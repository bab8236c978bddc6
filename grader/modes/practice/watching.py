"""The events that drive `watch`: saves and key presses, on one queue."""

import contextlib
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
lazy import msvcrt
lazy import termios
lazy import tty

import watchfiles

from gptkata.grader.engine import warm
from gptkata.grader.engine.client import PrivateHost
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.modes.practice.workspace import STATE_FOLDER

SAVED = "saved"
_SETTLE_MILLISECONDS = 15  # editors save in several steps, and the files are read once those have stopped


def _report_saves(folder: Path, post: Callable[[str], None], stop: threading.Event, ready: threading.Event) -> None:
    # The folder is watched and not its files, so a save that renames a new file into place is seen too.
    only_python = watchfiles.PythonFilter(ignore_paths=[folder / STATE_FOLDER])
    for changes in watchfiles.watch(
        folder,
        watch_filter=only_python,
        step=_SETTLE_MILLISECONDS,
        stop_event=stop,
        rust_timeout=50,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        ready.set()
        if changes:
            post(SAVED)


def _report_keys(post: Callable[[str], None]) -> None:
    while True:
        if sys.platform == "win32":
            key = msvcrt.getwch()
        else:
            key = os.read(sys.stdin.fileno(), 1).decode(errors="replace")
        if not key:  # no keyboard, as under a process manager: saves still count
            return
        post(key.lower())


@contextlib.contextmanager
def single_keys() -> Iterator[None]:
    """Keys arrive without Enter. click.getchar would use raw mode, which garbles what is printed meanwhile."""
    if sys.platform == "win32" or not sys.stdin.isatty():
        yield
        return
    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, before)


@contextlib.contextmanager
def events(folder: Path) -> Iterator[queue.Queue[str]]:
    """Each event is SAVED or a key."""
    pending: queue.Queue[str] = queue.Queue()
    stop, ready = threading.Event(), threading.Event()
    watcher = threading.Thread(target=_report_saves, args=(folder, pending.put, stop, ready), daemon=True)
    watcher.start()
    ready.wait(5)  # or a save during the first check could be missed
    try:
        with single_keys():
            threading.Thread(target=_report_keys, args=(pending.put,), daemon=True).start()
            yield pending
    finally:
        stop.set()
        watcher.join()


@contextlib.contextmanager
def warm_grader() -> Iterator[Grade]:
    """The background host, or where there can be none, a private one that keeps workers ready."""
    if warm.is_available():
        yield warm.grade
    else:
        with PrivateHost(spares=2) as host:
            yield host.grade
