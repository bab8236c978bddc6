"""Opening one of the kit's SQLite files, whose format's version is its `user_version`."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gptkata.grader.results import UsageProblem

_WAIT_FOR_OTHER_WRITER_SECONDS = 30


@contextmanager
def opened(path: Path, version: int, schema: str, advice: str) -> Iterator[sqlite3.Connection]:
    """`schema` is run on a new file, and must bear being run twice. `advice` is for one that is damaged."""
    try:
        with closing(sqlite3.connect(path, timeout=_WAIT_FOR_OTHER_WRITER_SECONDS, isolation_level=None)) as connection:
            found = connection.execute("PRAGMA user_version").fetchone()[0]
            if found > version:
                raise UsageProblem(f"{path} was written by a newer gptkata. Upgrade the kit to use it.")
            if found == 0:
                connection.executescript(f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {version}; COMMIT;")
            yield connection
    except sqlite3.Error as error:
        raise UsageProblem(f"{path} can't be used: {error}. {advice}") from None
