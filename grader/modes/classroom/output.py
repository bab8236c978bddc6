"""The output folder: results stored as they come, and files that never overwrite someone's edits."""

import hashlib
import itertools
import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import filelock

from gptkata.grader.modes import database
from gptkata.grader.results import RunResult, UsageProblem

FORMAT = 1
STORE = "results.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS results (
    work TEXT NOT NULL, grader TEXT NOT NULL, kit_version TEXT NOT NULL, run BLOB NOT NULL, PRIMARY KEY (work, grader)
);
CREATE TABLE IF NOT EXISTS written (name TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (name, digest));
"""


class Output:
    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder, self.connection = folder, connection
        self.current: set[str] = set()
        self.set_aside: list[Path] = []

    def recall(self, work: str, grader: str) -> RunResult | None:
        row = self.connection.execute(
            "SELECT run FROM results WHERE work = ? AND grader = ?", (work, grader)
        ).fetchone()
        return RunResult.from_dict(json.loads(zlib.decompress(row[0]))) if row else None

    def was_graded(self, work: str) -> bool:
        return bool(self.connection.execute("SELECT 1 FROM results WHERE work = ?", (work,)).fetchone())

    def store(self, work: str, grader: str, kit_version: str, run: RunResult) -> None:
        packed = zlib.compress(json.dumps(asdict(run)).encode())
        self.connection.execute("REPLACE INTO results VALUES (?, ?, ?, ?)", (work, grader, kit_version, packed))

    def _is_ours(self, name: str, content: bytes) -> bool:
        query = "SELECT 1 FROM written WHERE name = ? AND digest = ?"
        return bool(self.connection.execute(query, (name, hashlib.sha256(content).hexdigest())).fetchone())

    def write(self, name: str, content: bytes) -> None:
        path = self.folder / name
        self.current.add(name)
        old = path.read_bytes() if path.exists() else None
        if old == content:
            return
        if old is not None and not self._is_ours(name, old):
            others = (path.with_stem(f"{path.stem}.yours-{number}") for number in itertools.count(1))
            self.set_aside.append(path.rename(next(other for other in others if not other.exists())))
        self.connection.execute("REPLACE INTO written VALUES (?, ?)", (name, hashlib.sha256(content).hexdigest()))
        path.parent.mkdir(exist_ok=True)
        draft = self.folder / ".draft"
        draft.write_bytes(content)
        draft.replace(path)

    def remove_outdated(self) -> int:
        """What an earlier run wrote and this one did not, so that nobody uploads or hands back old marks."""
        removed = 0
        for (name,) in self.connection.execute("SELECT DISTINCT name FROM written").fetchall():
            path = self.folder / name
            if name not in self.current and path.is_file() and self._is_ours(name, path.read_bytes()):
                path.unlink()
                removed += 1
        return removed


@contextmanager
def opened(folder: Path) -> Iterator[Output]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # grades are nobody else's business on a shared machine
    advice = "Move it away, and the class is graded again."
    try:
        with filelock.FileLock(folder / ".lock", timeout=0):
            with database.opened(folder / STORE, FORMAT, _SCHEMA, advice) as connection:
                yield Output(folder, connection)
    except filelock.Timeout:
        raise UsageProblem(f"Another `gptkata grade` is writing to {folder}.") from None
