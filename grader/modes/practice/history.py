"""The workspace's record of checks and hints, in SQLite. Rows are only ever added."""

import json
import sqlite3
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gptkata.grader.modes import database
from gptkata.grader.modes.practice import workspace

FORMAT = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, kata TEXT NOT NULL, kind TEXT NOT NULL, details TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_kind ON events (kind, kata);
"""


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

    def _open(self) -> AbstractContextManager[sqlite3.Connection]:
        advice = "It is the progress record, and your answers are not in it; to start a new one, move it away."
        return database.opened(self.path, FORMAT, _SCHEMA, advice)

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
