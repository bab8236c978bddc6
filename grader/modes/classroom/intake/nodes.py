"""One view of files and folders, whether they lie on disk or in an archive."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

CHUNK_BYTES = 64 * 1024
# A dot and a space begin the name of a Moodle user who has no first name.
_CLUTTER = re.compile(
    r"\.[^ ].*|__MACOSX|__pycache__|venv|(site|dist)-packages|node_modules|.*\.egg-info|Thumbs\.db|desktop\.ini",
    re.IGNORECASE | re.DOTALL,
)
_ENVIRONMENT = {"pyvenv.cfg", "bin", "etc", "include", "lib", "lib64", "scripts", "share"}


class Unusable(Exception):
    """Something handed in can't be used. The message is a sentence for the instructor, and `kind` is its flag's."""

    kind = "unreadable"


class Refused(Unusable):
    """It is unsafe or past a limit, so nothing of this student's is graded."""

    kind = "refused"


@dataclass(slots=True)
class Node:
    name: str
    listing: Callable[[], Iterable[Node]] | None = None  # only a folder has one
    chunks: Callable[[], Iterator[bytes]] | None = None  # only a regular file has them
    size: int = 0
    packed_size: int = 0
    path: Path | None = None  # None inside an archive
    is_link: bool = False  # on disk; in an archive a link is a hazard
    hazard: str = ""  # why the archive that holds it is refused

    def children(self) -> list[Node]:
        """What a folder holds, by name, without clutter and without a Python environment's own files."""
        try:
            nodes = list(self.listing()) if self.listing else []
        except OSError as error:
            raise Unusable(f"{self.name} can't be read: {error.strerror}.") from None
        names = {node.name for node in nodes}
        if "conda-meta" in names:
            return []
        if "pyvenv.cfg" in names:  # after `python -m venv .`, the work lies beside them
            nodes = [node for node in nodes if node.name.lower() not in _ENVIRONMENT]
        return sorted((node for node in nodes if not is_clutter(node.name)), key=lambda node: node.name)

    def read(self, limit: int) -> bytes:
        """The first `limit` bytes."""
        content = bytearray()
        for chunk in self.chunks() if self.chunks else ():
            content += chunk
            if len(content) >= limit:
                break
        return bytes(content[:limit])


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.fullmatch(name)) and ".." not in name.split("/")


def tidy_name(raw: bytes) -> str:
    """Zip files promise code page 437 unless they say UTF-8, but most programs write UTF-8 without saying so."""
    try:
        return unicodedata.normalize("NFC", raw.decode())
    except UnicodeDecodeError:
        return raw.decode("cp437")


def on_disk(path: Path, ignore: Path | None = None) -> Node:
    """Links are not followed. Anything that is neither a folder nor a regular file, such as a FIFO, is never opened."""
    node = Node(tidy_name(os.fsencode(path.name)), path=path, is_link=os.path.islink(path))
    if not node.is_link and os.path.isdir(path):
        node.listing = partial(_list_folder, path, ignore)
    elif not node.is_link and os.path.isfile(path):
        node.chunks = partial(_read_file, path, node.name)
        node.size = node.packed_size = os.path.getsize(path)
    return node


def _list_folder(folder: Path, ignore: Path | None) -> Iterator[Node]:
    for name in sorted(os.listdir(folder)):
        if (path := folder / name) != ignore:
            node = on_disk(path, ignore)
            if not (ignore and ignore.is_relative_to(path) and node.listing and not node.children()):
                yield node


def _read_file(path: Path, name: str) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            yield from iter(partial(file.read, CHUNK_BYTES), b"")
    except OSError as error:
        raise Unusable(f"{name} can't be read: {error.strerror}.") from None
