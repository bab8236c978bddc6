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
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, Any

from gptkata.grader.modes.classroom.intake.nodes import CHUNK_BYTES, Node, Refused, Unusable, is_clutter, tidy_name

MB = 1024 * 1024
MAX_NESTING = 4
MAX_FOLDER_DEPTH = 40
MAX_PATH_LENGTH = 1000
MAX_LISTED = 100_000  # clutter included, so there is room for a virtual environment
INDEX_BYTES_PER_ENTRY = 640
MAX_GROWTH = 10
MAX_GROWTH_BYTES = 256 * MB
SUFFIX = re.compile(r"\.(zip|rar|7z|tgz|tar|tar([-_ ]*\(?\d+\)?)?\.(gz|bz2|xz))$", re.IGNORECASE)
_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
# A sparse file's map has no bound.
_SLOW_TAR_HEADER = re.compile(rb"GNU\.sparse\.m")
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


class _Metered:
    """zipfile and tarfile read an index of whatever size the archive claims, so each read is paid for first."""

    def __init__(self, file: IO[bytes], name: str, unpacker: Unpacker, is_tar: bool) -> None:
        self.file, self.name, self.unpacker, self.is_tar = file, name, unpacker, is_tar
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable
        self.is_listing = True

    def read(self, size: int = -1) -> bytes:
        if not self.is_listing:
            return self.file.read(size)
        self.unpacker.count(self.name, index_bytes=max(size, 0))
        content = self.file.read(size if size >= 0 else MB)  # zipfile asks for the rest only when it is near the end
        if not self.is_tar:
            self.unpacker.count(self.name, entries=content.count(b"PK\1\2") if size > 0 else 0)
        elif _SLOW_TAR_HEADER.search(content):
            raise Refused(f"{self.name} has a sparse file or a header that is not safe to read.")
        return content


class Unpacker(ExitStack):
    """Opens archives, keeps them open until it is closed, and bounds the space and memory that they take together."""

    def __init__(self, max_listed: int = MAX_LISTED) -> None:
        super().__init__()
        self.room = self.limit = MAX_GROWTH_BYTES
        self.max_listed = max_listed
        self.listed = self.index_bytes = 0

    def count(self, name: str, entries: int = 0, index_bytes: int = 0) -> None:
        self.listed += entries
        self.index_bytes += index_bytes
        if self.listed > self.max_listed:
            raise Refused(f"{name} lists more than the limit of {self.max_listed:,} entries.")
        if self.index_bytes > (limit := self.max_listed * INDEX_BYTES_PER_ENTRY):
            raise Refused(f"{name} has a list of files that is larger than the limit of {limit // MB} MB.")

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
            metered = _Metered(file, node.name, self, is_tar=bool(decompress) or start.endswith(b"ustar"))
            members = list(map(_made_safe, (_tar_members if metered.is_tar else _zip_members)(metered, node)))
            metered.is_listing = False
            return Node(node.name, partial(_folder, members, 0))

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
    if sum(info.compress_size for info in archive.infolist()) > packed.size:
        raise Refused(f"{packed.name} lists more data than it holds, as a zip bomb does.")
    for info in archive.infolist():
        says_utf8 = info.flag_bits & 0x800 or info.filename != info.orig_filename  # by its flag, or in an extra field
        name = tidy_name(info.filename.encode("utf-8" if says_utf8 else "cp437"))
        node = Node(name, size=info.file_size, packed_size=info.compress_size)
        if stat.S_ISLNK(info.external_attr >> 16):
            node.hazard = "is a link"
        elif name.endswith(("/", "\\")):
            node.listing = list
        elif info.flag_bits & 1:
            node.hazard = "is encrypted"
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # zipfile bounds no other's output
            node.hazard = (
                "is not compressed as in an ordinary zip, but with another method such as bzip2, LZMA or Zstandard"
            )
        else:
            node.chunks = partial(_chunks, archive.open, info, name.rpartition("/")[2], lock)
        yield node


def _tar_members(file: Any, packed: Node) -> Iterator[Node]:
    archive, lock = tarfile.TarFile(fileobj=file, encoding="utf-8"), threading.Lock()
    for info in archive:
        file.unpacker.count(packed.name, entries=1)
        name = tidy_name(info.name.encode(errors="surrogateescape"))
        node = Node(name, size=max(info.size, 0), packed_size=min(max(info.size, 0), packed.size))
        if info.isdir():
            node.listing = list
        elif info.isfile():
            node.chunks = partial(_chunks, archive.extractfile, info, name.rpartition("/")[2], lock)
        else:
            node.hazard = "is a link" if info.issym() or info.islnk() else "is a device or a pipe"
        yield node


def _made_safe(member: Node) -> tuple[str, Node]:
    """Its folder, as `a/b/`, and itself under its own name. An unsafe one stays in the last folder that is safe."""
    path = member.name.replace("\\", "/")
    parts = [part for part in path[:MAX_PATH_LENGTH].split("/") if part not in ("", ".")]
    if re.match(r"/|[A-Za-z]:/", path) and parts:
        parts, member = ["/" + "/".join(parts)], Node("", hazard="has an absolute path")
    elif ".." in parts:
        safe = next(depth for depth, part in enumerate(parts) if part == ".." or is_clutter(part))
        parts, member = [*parts[:safe], "/".join(parts[safe:])], Node("", hazard="has `..` in its path")
    elif len(path) > MAX_PATH_LENGTH:
        member = Node("", hazard=f"has a path longer than the limit of {MAX_PATH_LENGTH:,} characters")
    member.name = "" if member.listing or not parts else parts.pop()
    return "".join(f"{part}/" for part in parts), member


def _folder(members: list[tuple[str, Node]], start: int) -> Iterator[Node]:
    """What lies in the folder whose path has `start` characters. Subfolders cost nothing until they are listed."""
    subfolders = defaultdict(list)
    for member in members:
        folder, node = member
        if len(folder) > start:
            subfolders[folder[start : folder.index("/", start)]].append(member)
        elif node.name:
            yield node
    for name, inside in subfolders.items():
        yield Node(name, partial(_folder, inside, start + len(name) + 1))
