"""Opening zip and tar archives as folders. Nothing is extracted: an inner archive is copied to a file with no name."""

import bz2
import gzip
import lzma
import re
import stat
import struct
import tarfile
import tempfile
import threading
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, Any

from gptkata.grader.modes.classroom.intake.nodes import CHUNK_BYTES, Node, Refused, Unusable, is_clutter, tidy_name

MB = 1024 * 1024
MAX_NESTING = 4
MAX_FOLDER_DEPTH = 40
MAX_INDEX_BYTES = 16 * MB  # a virtual environment with torch needs about half of this
MAX_TAR_MEMBERS = 100_000
MAX_GROWTH = 10
MAX_GROWTH_BYTES = 256 * MB
SUFFIX = re.compile(r"\.(zip|rar|7z|tgz|tar|tar([-_ ]*\(?\d+\)?)?\.(gz|bz2|xz))$", re.IGNORECASE)
_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error)
_DAMAGE_IN_DISGUISE = (OSError, EOFError, ValueError, RuntimeError, OverflowError, IndexError)


def is_archive(node: Node) -> bool:
    return bool(node.chunks and SUFFIX.search(node.name))


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, *_DAMAGE_IN_DISGUISE) as error:
        cause = getattr(error, "strerror", None) or error
        raise Unusable(f"{name} is damaged or can't be unpacked ({cause}).") from None


class _Guarded:
    """zipfile and tarfile read an index or a header in one piece, of whatever size the archive claims."""

    def __init__(self, file: IO[bytes], name: str, limit: int) -> None:
        self.file, self.name, self.limit = file, name, limit
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if size > self.limit:
            raise Refused(f"{self.name} has a list of files that is larger than the limit of {self.limit // MB} MB.")
        return self.file.read(size if size >= 0 else self.limit)


class Unpacker(ExitStack):
    """Opens archives, keeps them open until it is closed, and bounds the temporary space that they take together."""

    def __init__(self, max_index_bytes: int = MAX_INDEX_BYTES) -> None:
        super().__init__()
        self.room = self.limit = MAX_GROWTH_BYTES
        self.max_index_bytes = max_index_bytes

    def allow_for(self, node: Node) -> None:
        """Make room for an outermost archive. Real ones barely compress, so only a bomb grows tenfold."""
        self.room += MAX_GROWTH * node.packed_size
        self.limit += MAX_GROWTH * node.packed_size

    def file(self, node: Node) -> IO[bytes]:
        """The node's content, as a file that can seek."""
        with _reading(node.name):
            if node.path:
                return self.enter_context(node.path.open("rb"))
            self._check_room(node.name, node.size)
            return self._copy(node.name, node.chunks() if node.chunks else ())

    def open(self, node: Node) -> Node:
        """The archive as a folder of the same name. Its format is told by its content."""
        file = self.file(node)
        with _reading(node.name):
            start = file.read(262)
            file.seek(0)
            if start.startswith((b"Rar!", b"7z\xbc\xaf")) or (
                node.name.lower().endswith((".rar", ".7z")) and not start.startswith(b"PK")
            ):
                raise Unusable(f"{node.name} is a RAR or 7z archive. Unpack it, or ask for a zip.")
            decompress = next((opener for magic, opener in _DECOMPRESSORS.items() if start.startswith(magic)), None)
            if decompress:
                file = self._copy(node.name, iter(partial(decompress(file).read, MB), b""))
            members = _tar_members if decompress or start.endswith(b"ustar") else _zip_members
            return _tree(node.name, members(_Guarded(file, node.name, self.max_index_bytes), node))

    def _check_room(self, name: str, size: int) -> None:
        if size > self.room:
            raise Refused(f"{name} unpacks to more than the limit of {self.limit // MB} MB for archives of this size.")

    def _copy(self, name: str, chunks: Iterable[bytes]) -> IO[bytes]:
        copy = self.enter_context(tempfile.SpooledTemporaryFile(MB // 4))
        for chunk in chunks:
            self._check_room(name, len(chunk))
            self.room -= len(chunk)
            copy.write(chunk)
        copy.seek(0)
        return copy


def _chunks(open_member: Callable[[Any], Any], member: object, name: str, lock: threading.Lock) -> Iterator[bytes]:
    """All the members of an archive share one file position, hence the lock."""
    with _reading(name):
        with lock:
            file = open_member(member)
        with file:
            while True:
                with lock:
                    chunk = file.read(CHUNK_BYTES)
                if not chunk:
                    return
                yield chunk


def _zip_members(file: Any, packed: Node) -> Iterator[Node]:
    archive, lock = zipfile.ZipFile(file), threading.Lock()
    for info in archive.infolist():
        says_utf8 = info.flag_bits & 0x800 or info.filename != info.orig_filename  # by its flag, or in an extra field
        name = tidy_name(info.filename.encode("utf-8" if says_utf8 else "cp437"))
        node = Node(name, size=info.file_size, packed_size=min(info.compress_size, packed.size))
        if stat.S_ISLNK(info.external_attr >> 16):
            node.hazard = "is a link"
        elif name.endswith(("/", "\\")):
            node.listing = list
        elif info.flag_bits & 1:
            node.hazard = "is encrypted"
        elif info.compress_type == zipfile.ZIP_BZIP2:
            node.hazard = "is compressed with bzip2, whose size can't be bounded in a zip"
        else:
            node.chunks = partial(_chunks, archive.open, info, name.rpartition("/")[2], lock)
        yield node


def _tar_members(file: Any, packed: Node) -> Iterator[Node]:
    archive, lock = tarfile.TarFile(fileobj=file, encoding="utf-8"), threading.Lock()
    for count, info in enumerate(archive):
        if count >= MAX_TAR_MEMBERS:
            raise Refused(f"{packed.name} has more than the limit of {MAX_TAR_MEMBERS:,} entries.")
        name = tidy_name(info.name.encode(errors="surrogateescape"))
        node = Node(name, size=info.size, packed_size=min(info.size, packed.size))
        if info.isdir():
            node.listing = list
        elif info.isfile():
            node.chunks = partial(_chunks, archive.extractfile, info, name.rpartition("/")[2], lock)
        else:
            node.hazard = "is a link" if info.issym() or info.islnk() else "is a device or a pipe"
        yield node


def _tree(name: str, members: Iterable[Node]) -> Node:
    """Arrange members, named by their whole paths, in folders. An unsafe one stays in the last folder that is safe."""
    contents: dict[tuple[str, ...], list[Node]] = {(): []}
    for node in members:
        path = node.name.replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".")]
        if not parts:
            continue
        if re.match(r"/|[A-Za-z]:/", path):
            parts, node = ["/" + "/".join(parts)], Node("", hazard="has an absolute path")
        elif ".." in parts:
            safe = next(depth for depth, part in enumerate(parts) if part == ".." or is_clutter(part))
            safe = min(safe, MAX_FOLDER_DEPTH)
            parts, node = [*parts[:safe], "/".join(parts[safe:])], Node("", hazard="has `..` in its path")
        elif any(map(is_clutter, parts)):
            continue
        elif len(parts) > MAX_FOLDER_DEPTH:
            parts, node = parts[:MAX_FOLDER_DEPTH], Node("", hazard=f"is more than {MAX_FOLDER_DEPTH} folders deep")
        folder = tuple(parts if node.listing else parts[:-1])
        if folder not in contents:
            for depth in range(1, len(folder) + 1):
                if folder[:depth] not in contents:
                    contents[folder[:depth]] = inside = []
                    contents[folder[: depth - 1]].append(Node(folder[depth - 1], inside.copy))
        if not node.listing:
            node.name = parts[-1]
            contents[folder].append(node)
    return Node(name, contents[()].copy)
