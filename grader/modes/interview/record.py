"""An interview's own record, in SQLite inside its folder: the plan, the deadline, events and file versions."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gptkata.grader.engine.kata import Kata, find_kata
from gptkata.grader.modes import database
from gptkata.grader.modes.interview import RECORD
from gptkata.grader.modes.interview.plan import Plan
from gptkata.grader.results import UsageProblem

Clock = Callable[[], float]  # Unix time, which unlike a monotonic clock goes on while a laptop sleeps

FORMAT = 1
_SCHEMA = f"""
CREATE TABLE events (id INTEGER PRIMARY KEY, time REAL NOT NULL, kind TEXT NOT NULL, details TEXT NOT NULL);
CREATE TABLE versions (id INTEGER PRIMARY KEY, time REAL NOT NULL, name TEXT NOT NULL, content BLOB NOT NULL);
PRAGMA user_version = {FORMAT};
"""


@dataclass
class Event:
    time: float
    details: dict[str, Any]


class Interview:
    """Rows are only ever added, so several commands can work on one interview at once."""

    def __init__(self, folder: Path, clock: Clock = time.time) -> None:
        self.folder, self.clock = folder, clock
        self._connection: sqlite3.Connection | None = None
        start = self.events("start")[0]
        self.started, self.deadline = start.time, float(start.details["deadline"])
        self.plan = Plan(**start.details["plan"])
        self._first_files: list[str] = start.details["files"]
        self.home = Path(start.details["home"])  # the folder that it was started for
        self.workspace = Path(start.details["workspace"]) if start.details["workspace"] else None

    @classmethod
    def create(
        cls, folder: Path, plan: Plan, files: dict[str, bytes], home: Path, workspace: Path | None, clock: Clock
    ) -> Interview:
        path = folder / RECORD
        path.parent.mkdir(exist_ok=True)
        (path.parent / ".gitignore").write_bytes(b"*\n")
        now = clock()
        start = {
            "deadline": now + plan.minutes * 60,
            "plan": asdict(plan),
            "files": list(files),
            "home": str(home),
            "workspace": workspace and str(workspace),
        }
        draft = path.with_suffix(".draft")  # a record is there whole or not at all
        with closing(sqlite3.connect(draft)) as connection:
            connection.executescript(f"BEGIN; {_SCHEMA}")
            connection.execute("INSERT INTO events VALUES (NULL, ?, 'start', ?)", (now, json.dumps(start)))
            connection.executemany("INSERT INTO versions VALUES (NULL, ?, ?, ?)", [(now, *f) for f in files.items()])
            connection.commit()
        draft.replace(path)
        return cls(folder, clock)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        if self._connection:
            yield self._connection
            return
        if not self.folder.is_dir():
            raise UsageProblem(
                f"The interview's folder {self.folder} was deleted or moved. If it was moved, go on with "
                "`gptkata interview --dir NEW_PLACE`. Earlier scores are kept."
            )
        # With no schema, since a deleted record must not come back empty.
        advice = "It is the interview's record. Your files are safe."
        with database.opened(self.folder / RECORD, FORMAT, None, advice) as connection:
            yield connection

    @contextmanager
    def locked(self) -> Iterator[None]:
        """What is read and added inside is one transaction."""
        with self._open() as connection:
            connection.execute("BEGIN IMMEDIATE")
            self._connection = connection
            try:
                yield
            finally:
                self._connection = None
            connection.execute("COMMIT")

    def add(self, kind: str, details: dict[str, Any], at: float | None = None) -> None:
        row = (self.clock() if at is None else at, kind, json.dumps(details))
        with self._open() as connection:
            connection.execute("INSERT INTO events VALUES (NULL, ?, ?, ?)", row)

    def events(self, kind: str, until: float = float("inf")) -> list[Event]:
        """Oldest first."""
        with self._open() as connection:
            query = "SELECT time, details FROM events WHERE kind = ? AND time <= ? ORDER BY id"
            return [Event(when, json.loads(details)) for when, details in connection.execute(query, (kind, until))]

    def add_version(self, name: str, content: bytes, at: float) -> None:
        with self._open() as connection:
            connection.execute("INSERT INTO versions VALUES (NULL, ?, ?, ?)", (at, name, content))

    def files_at(self, until: float = float("inf")) -> dict[str, bytes]:
        """The last version of each file that is on record for that moment."""
        with self._open() as connection:
            last = "SELECT max(id) FROM versions WHERE time <= ? GROUP BY name"
            return dict(connection.execute(f"SELECT name, content FROM versions WHERE id IN ({last})", (until,)))

    def saves(self, until: float) -> list[tuple[float, str]]:
        """When each file was changed, in order of time."""
        with self._open() as connection:
            query = "SELECT time, name FROM versions WHERE time > ? AND time <= ? ORDER BY time, id"
            return list(connection.execute(query, (self.started, until)))

    @property
    def ending(self) -> list[Kata]:
        """What has been handed out since the start."""
        return [find_kata(event.details["step"]) for event in self.events("ending")]

    @property
    def katas(self) -> list[Kata]:
        return self.plan.katas + self.ending

    @property
    def files(self) -> list[str]:
        return self._first_files + [kata.file for kata in self.ending]

    @property
    def seconds_left(self) -> float:
        """Negative in overtime."""
        return self.deadline - self.clock()

    @property
    def is_open(self) -> bool:
        return not self.events("debrief")
