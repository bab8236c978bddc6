"""Keeps the clock moving on the screen while the program waits for a check or an answer."""

import os
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import click

TICK_SECONDS = 0.25
_SAVE_CURSOR, _RESTORE_CURSOR = "\x1b7", "\x1b8"


@contextmanager
def ticking(draw: Callable[[], None]) -> Iterator[None]:
    """Draws now, and then from a thread. The work stays on the main thread, where Ctrl-C can reach it."""
    stop = threading.Event()

    def tick() -> None:
        with suppress(OSError):  # the terminal was closed
            while not stop.wait(TICK_SECONDS):
                draw()

    draw()
    thread = threading.Thread(target=tick, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def can_pin() -> bool:
    return sys.platform != "win32" and sys.stdout.isatty() and os.environ.get("TERM", "dumb") != "dumb"


@contextmanager
def pinned(text: Callable[[], str]) -> Iterator[None]:
    """Shows `text()` on the bottom row, which is left out of scrolling so that prompts and typing never meet it."""
    known_rows = 0

    def draw() -> None:
        nonlocal known_rows
        rows = shutil.get_terminal_size().lines
        if rows != known_rows:  # step off the bottom row, should the cursor be on it
            click.echo(f"{_SAVE_CURSOR}\x1b[r{_RESTORE_CURSOR}\x1bD\x1b[A\x1b[J", nl=False)
            known_rows = rows
        click.echo(f"{_SAVE_CURSOR}\x1b[1;{rows - 1}r\x1b[{rows};1H{text()}\x1b[K{_RESTORE_CURSOR}", nl=False)

    try:
        with ticking(draw):
            yield
    finally:
        click.echo(f"{_SAVE_CURSOR}\x1b[r{_RESTORE_CURSOR}\x1b[J", nl=False)
