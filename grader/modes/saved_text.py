"""Text as people save it: UTF-8, UTF-16 or Windows-1252, with or without a BOM."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING

from gptkata.grader.results import UsageProblem

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]
_SAMPLE_BYTES = 1 << 20
# Up to the last even place that is inside neither a UTF-8 character nor a UTF-16 surrogate pair.
_WHOLE_CHARACTERS = re.compile(rb"(?s)(?:..)*(?<![\xd8-\xdb])(?<![\xd8-\xdb].)(?=[^\x80-\xbf])")


def as_saved(raw: bytes) -> "CharsetMatch | None":
    """`str()` of it is the text. None if the bytes are not text."""
    from charset_normalizer import from_bytes

    return from_bytes(raw, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()


def encoding_of(path: Path) -> str | None:
    """For a file too large to hold, by its first stretch that is not plain ASCII. It need not read like prose."""
    from charset_normalizer import from_bytes

    with path.open("rb") as file:
        while (sample := file.read(_SAMPLE_BYTES)).isascii() and b"\0" not in sample:
            if not sample:
                return "utf_8"
        whole = _WHOLE_CHARACTERS.match(sample, len(sample) // 2 * 2 - 8)
        if whole and (file.read(1) or not sample[: whole.end()].isascii()):
            sample = sample[: whole.end()]
    # Names, digits or DNA look like a mess in any encoding, so a guess by their look comes last.
    possible = ["utf_8", "utf_16", *(["utf_16_le", "utf_16_be"] if b"\0" in sample else ["cp1252"])]
    fits = [
        fit.encoding
        for fit in from_bytes(sample, cp_isolation=possible, threshold=math.inf, preemptive_behaviour=False)
    ]
    return "utf_8" if "utf_8" in fits and b"\0" not in sample else next(iter(fits), None)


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
