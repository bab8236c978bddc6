"""The workspace's record of checks and hints, in SQLite. Rows are only ever added."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gptkata.grader.modes.practice import workspace
from gptkata.grader.results import UsageProblem

FORMAT = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, kata TEXT NOT NULL, kind TEXT NOT NULL, details TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_kind ON events (kind, kata);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_WAIT_FOR_OTHER_WRITER_SECONDS = 30


@dataclass
class Event:
    time: float
    kata: str
    details: dict[str, Any]


class History:
    """In a folder that is not the user's own workspace, it reads as empty and writes nothing."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / workspace.STATE_FOLDER / "progress.sqlite"
        self.is_kept = workspace.is_own(folder)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = sqlite3.connect(self.path, timeout=_WAIT_FOR_OTHER_WRITER_SECONDS, isolation_level=None)
            with closing(connection):
                version = connection.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT:
                    raise UsageProblem(f"{self.path} was written by a newer gptkata. Upgrade the kit to use it.")
                if version == 0:
                    connection.executescript(_SCHEMA)
                yield connection
        except sqlite3.Error as error:
            advice = "Your answers are not in it; to start a new record, move it away."
            raise UsageProblem(f"The progress record {self.path} can't be used: {error}. {advice}") from None

    def add(self, kind: str, entries: dict[str, dict[str, Any]]) -> None:
        """Record an event for each kata id in `entries`: all of them or none."""
        if self.is_kept:
            rows = [(time.time(), kata, kind, json.dumps(details)) for kata, details in entries.items()]
            with self._open() as connection:
                connection.execute("BEGIN IMMEDIATE")
                connection.executemany("INSERT INTO events (time, kata, kind, details) VALUES (?, ?, ?, ?)", rows)
                connection.execute("COMMIT")

    def events(self, kind: str) -> list[Event]:
        """Oldest first."""
        if not self.is_kept or not self.path.exists():
            return []
        with self._open() as connection:
            rows = connection.execute("SELECT time, kata, details FROM events WHERE kind = ? ORDER BY id", (kind,))
            return [Event(when, kata, json.loads(details)) for when, kata, details in rows]
