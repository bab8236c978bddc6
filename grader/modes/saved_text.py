"""Text as people save it: UTF-8, UTF-16 or Windows-1252, with or without a BOM."""

from pathlib import Path

lazy import chardet

from gptkata.grader.results import UsageProblem

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "latin-1"]


def encoding_of(raw: bytes) -> str | None:
    """None if the bytes are not text. They may end in the middle of a character."""
    return chardet.detect(
        raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS, prefer_superset=True, no_match_encoding=None
    )["encoding"]


def as_saved(raw: bytes) -> str | None:
    return (encoding := encoding_of(raw)) and raw.decode(encoding, "replace")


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
    return text
