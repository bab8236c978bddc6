"""A snapshot of a learner's files: the steps asked for, and whatever those import."""

import ast
import hashlib
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path

from gptkata.grader.engine.kata import Kata, core_track, katas_by_module

MAX_FILE_BYTES = 256 * 1024
MAX_FILES = 100
LIBRARIES = sys.stdlib_module_names | {"torch", "numpy"}
MAX_PACKAGE_DEPTH = 20
# Python's parser takes quadratic memory over an endless dotted name, so that is left to the worker and its limits.
_ENDLESS_NAME = re.compile(rb"(?:\.[\s\\]*+[\w\x80-\xff]++[\s\\]*+){200}")
_ONE_PARSE_AT_A_TIME = threading.Lock()  # catch_warnings changes a filter that all threads share

Fetch = Callable[[str], bytes | None]  # a file's content by its relative path, or None if there is no such file


def _is_main_guard(node: ast.AST) -> bool:
    if not isinstance(node, ast.If) or len(list(islice(ast.walk(node.test), 10))) == 10:  # unparse recurses
        return False
    return ast.unparse(node.test) in ("__name__ == '__main__'", "'__main__' == __name__")


def _imported_names(tree: ast.AST, package: list[str]) -> Iterator[str]:
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            base = [*base, node.module] if node.module else base
            yield from (".".join([*base, alias.name]) for alias in node.names)
        elif isinstance(node, ast.Call) and "import" in getattr(node.func, "attr", getattr(node.func, "id", "")):
            yield from (str(arg.value) for arg in node.args[:1] if isinstance(arg, ast.Constant))
        pending.extend(node.orelse if _is_main_guard(node) else ast.iter_child_nodes(node))  # type: ignore[attr-defined]


@lru_cache(maxsize=256)
def files_imported_by(name: str, source: bytes) -> list[str]:
    """Every relative path at which a module that `source` imports could lie."""
    if _ENDLESS_NAME.search(source):
        return []
    try:
        with _ONE_PARSE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return []  # the worker reports it, with the line
    paths = set()
    for dotted in _imported_names(tree, name.split("/")[:-1]):
        parts = dotted.removesuffix(".*").split(".")
        if all(part.isidentifier() and len(part) < 100 for part in parts):
            for depth in range(1, min(len(parts), MAX_PACKAGE_DEPTH) + 1):
                stem = "/".join(parts[:depth])
                paths |= {f"{stem}.py", f"{stem}/__init__.py"}
    return sorted(paths)


def kata_of_file(name: str) -> Kata | None:
    return katas_by_module().get(name.removesuffix(".py"))


def _core_files() -> set[str]:
    """Only these are ever lent. A file with any other kata's name is a helper like any other to what imports it."""
    return {kata.file for kata in core_track()}


def _needs(kata: Kata, other: Kata) -> bool:
    return other.file in kata.about.get("uses", []) or other.module.encode() in kata.solution.read_bytes()


def _read_if_present(path: Path) -> bytes | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


@dataclass
class Submission:
    files: dict[str, bytes] = field(default_factory=dict)  # by relative path, with forward slashes
    problems: dict[str, str] = field(default_factory=dict)  # files that exist but can't be used, and why

    @classmethod
    def read(cls, folder: Path, katas: Iterable[Kata], other_steps: bool = True) -> Submission:
        """Without `other_steps` it holds the katas' own files and helpers, which is enough for `digest`."""
        return cls.collect(lambda name: _read_if_present(folder / name), katas, other_steps)

    @classmethod
    def collect(cls, fetch: Fetch, katas: Iterable[Kata], other_steps: bool = True) -> Submission:
        """Like `read`, for files that do not lie in one folder under their proper names."""
        submission = cls()
        pending = [kata.file for kata in katas]
        seen = set()
        while pending:
            name = pending.pop()
            if name in seen:
                continue
            seen.add(name)
            submission._add(name, fetch)
            wanted = files_imported_by(name, submission.files.get(name, b""))
            if other_steps and (kata := kata_of_file(name)):
                # If the kit lends this step, it runs on the learner's earlier ones where it can.
                pending += [other.file for other in core_track() if kata.builds_on(other) and _needs(kata, other)]
            pending += [other for other in wanted if other_steps or other not in _core_files()]
        return submission

    def _add(self, name: str, fetch: Fetch) -> None:
        try:
            source = fetch(name)
        except OSError as error:
            self.problems[name] = f"{name} can't be read: {error.strerror}."
            return
        if source is None:
            return
        if len(source) > MAX_FILE_BYTES:
            self.problems[name] = f"{name} is larger than the limit of {MAX_FILE_BYTES // 1024} KB for a source file."
        elif len(self.files) >= MAX_FILES:
            self.problems[name] = f"{name} is past the limit of {MAX_FILES} source files for one check."
        else:
            self.files[name] = source

    def reach(self, start: str, stop_at: Iterable[str] = ()) -> list[str]:
        """`start` and the files it imports, directly or not. Files in `stop_at` are listed but not entered."""
        stops = set(stop_at)
        reached = [start]
        for name in reached:
            if name not in stops:
                for other in files_imported_by(name, self.files.get(name, b"")):
                    if other not in reached and (other in self.files or other in self.problems or other in stops):
                        reached.append(other)
        return reached

    def digest(self, kata: Kata) -> str:
        """Changes whenever the step's file or one of its helper files does."""
        other_steps = _core_files() - {kata.file}
        own = [name for name in self.reach(kata.file, other_steps) if name not in other_steps]
        return digest_of({name: self.files.get(name, b"") for name in own})

    def obstacle(self, name: str) -> str | None:
        """Why a file that a step needs can't even be handed to Python."""
        if name in self.problems:
            return self.problems[name]
        if name not in self.files:
            if (kata := kata_of_file(name)) and not kata.number:
                advice = "" if kata.is_private else f" `gptkata add {kata.id}` writes its stub."
                return f"{name} is missing from the folder.{advice}"
            return f"{name} is missing from the folder. `gptkata init` writes a stub for each missing step."
        library = name.split("/")[0].removesuffix(".py")
        if library in LIBRARIES:
            return f"Your file {name} has the name of a library, so `import {library}` finds it instead. Rename it."
        source = self.files[name]
        if source.startswith((b"\xff\xfe", b"\xfe\xff")) or source[:40].count(0) > 10:
            return f"{name} is saved as UTF-16, which Python can't read. Save it as UTF-8."
        return None


def digest_of(files: dict[str, bytes]) -> str:
    return hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()
