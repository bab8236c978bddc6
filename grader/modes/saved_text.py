"""Text as people save it: UTF-8, UTF-16 or Windows-1252, with or without a BOM."""

from pathlib import Path
from typing import TYPE_CHECKING

from gptkata.grader.results import UsageProblem

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]


def as_saved(raw: bytes) -> "CharsetMatch | None":
    """`str()` of it is the text. None if the bytes are not text."""
    from charset_normalizer import from_bytes

    return from_bytes(raw, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()


def read_bytes_within(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise UsageProblem(f"{path} can't be read: {error.strerror}.") from None
    if len(raw) > max_bytes:
        raise UsageProblem(f"{path} is larger than the limit of {max_bytes / 2**20:g} MB.")
    return raw


def read_saved_text(path: Path, max_bytes: int) -> str:
    if (text := as_saved(read_bytes_within(path, max_bytes))) is None:
        raise UsageProblem(f"{path} is not a text file.")
    return str(text)
