"""Opening one of the kit's SQLite files, whose format's version is its `user_version`."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gptkata.grader.results import UsageProblem

_WAIT_FOR_OTHER_WRITER_SECONDS = 30


@contextmanager
def opened(path: Path, version: int, schema: str | None, advice: str) -> Iterator[sqlite3.Connection]:
    """`schema` is run on a new file, and must bear being run twice. With none, the file must be there already."""
    address = path if schema else f"{path.absolute().as_uri()}?mode=rw"
    try:
        connection = sqlite3.connect(
            address, timeout=_WAIT_FOR_OTHER_WRITER_SECONDS, isolation_level=None, uri=not schema
        )
        with closing(connection):
            found = connection.execute("PRAGMA user_version").fetchone()[0]
            if found > version:
                raise UsageProblem(f"{path} was written by a newer gptkata. Upgrade the kit to use it.")
            if found == 0 and schema:
                connection.executescript(f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {version}; COMMIT;")
            yield connection
    except sqlite3.Error as error:
        raise UsageProblem(f"{path} can't be used: {error}. {advice}") from None
