"""Finding the source files in what one student handed in, within the limits."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from gptkata.grader.engine.kata import find_kata
from gptkata.grader.engine.submission import MAX_FILE_BYTES
from gptkata.grader.modes.classroom.intake.archives import MAX_FOLDER_DEPTH, MAX_NESTING, MB, Unpacker, is_archive
from gptkata.grader.modes.classroom.intake.nodes import Node, Refused, Unusable, on_disk
from gptkata.grader.modes.classroom.intake.sources import NOTEBOOK, PYTHON, Source
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.classroom import Flag

MAX_ENTRIES = 5000
MAX_UNPACKED_BYTES = 500 * MB
MAX_NOTEBOOK_BYTES = 20 * MB
MAX_NOTEBOOK_VALUES = 1_000_000
MAX_SOURCE_BYTES = 50 * MB
_KIT_FOLDERS = {"solutions", "grader", "tests", "benchmarks"}
_SAVING_MAGIC = re.compile(r"\s*%%(kata|writefile|file)[ \t]([^\n]*)\n")
_WEIGHTS = re.compile(r"\.(pt|pth|ckpt|safetensors|bin|gguf|onnx|npy|npz|pkl|h5|pth\.tar)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Part:
    """A file or folder of the download that belongs to a student."""

    node: Node
    name: str = ""  # what the student called it; empty for a folder that only stands for the student
    upload: int = 0  # higher for a later upload, where the LMS numbers them


@dataclass
class Inventory:
    sources: list[Source] = field(default_factory=list)
    others: list[str] = field(default_factory=list)  # files that are not Python
    plain_cells: list[Source] = field(default_factory=list)  # for each notebook, the code that saves no file
    flags: list[Flag] = field(default_factory=list)


def take_inventory(parts: list[Part]) -> Inventory:
    """Raises Refused. What is merely unreadable is flagged, and the rest is kept."""
    with Unpacker() as unpacker:
        walk = _Walk(unpacker)
        for part in parts:
            walk.part = part
            walk.visit(part.node, (part.name,) if part.name else (), part.node.name, 0)
        return walk.found


class _Walk:
    part: Part

    def __init__(self, unpacker: Unpacker) -> None:
        self.unpacker = unpacker
        self.found = Inventory()
        self.entries = self.unpacked_bytes = self.source_bytes = 0

    def visit(self, node: Node, path: tuple[str, ...], where: str, nesting: int) -> None:
        if node.chunks and _WEIGHTS.search(node.name):  # never read, so their size does no harm
            self._count(Node(node.name), path, where)
            self.found.others.append(where)
            return
        self._count(node, path, where)
        name = path[-1] if path else node.name
        try:
            node = self._follow(node, where) if node.is_link else node
            if is_archive(node):
                if nesting >= MAX_NESTING:
                    raise Refused(f"{where} is past the limit of {MAX_NESTING} archives inside one another.")
                if not nesting:
                    self.unpacker.allow_for(node)
                node, nesting = self.unpacker.open(node), nesting + 1
            if node.listing:
                for child in self._own_children(node, where):
                    self.visit(child, (*path, child.name), f"{where}/{child.name}", nesting)
            elif not node.chunks:
                raise Unusable(f"{where} is not a regular file.")
            elif PYTHON.search(name):
                content = self._read(node, MAX_FILE_BYTES + 1)
                self.found.sources.append(Source(path[:-1], name, where, content, self.part.upload))
            elif NOTEBOOK.search(name):
                self._add_cells(node, path[:-1], where)
            else:
                self.found.others.append(where)
        except Refused:
            raise
        except Unusable as problem:
            self.found.flags.append(Flag(problem.kind, str(problem)))

    def _count(self, node: Node, path: tuple[str, ...], where: str) -> None:
        self.entries += 1
        if not node.path and not is_archive(node):
            self.unpacked_bytes += node.size
        if node.hazard:
            raise Refused(f"{where} {node.hazard}.")
        if self.entries > MAX_ENTRIES:
            raise Refused(f"{self.part.node.name} holds more than the limit of {MAX_ENTRIES:,} files and folders.")
        if len(path) > MAX_FOLDER_DEPTH:
            raise Refused(f"{self.part.node.name} is more than {MAX_FOLDER_DEPTH} folders deep.")
        if self.unpacked_bytes > MAX_UNPACKED_BYTES:
            raise Refused(f"{where} takes the unpacked size past the limit of {MAX_UNPACKED_BYTES // MB} MB.")

    def _follow(self, link: Node, where: str) -> Node:
        target, home = Path(os.path.realpath(link.path or "")), self.part.node.path
        if not (home and target.is_relative_to(home) and (node := on_disk(target)).chunks):
            raise Unusable(f"{where} is a link, and not to a file in the student's folder, so it was not followed.")
        return node

    def _own_children(self, folder: Node, where: str) -> list[Node]:
        """A copy of the kit holds the solutions under the very names that are looked for."""
        children = folder.children()
        names = {child.name for child in children}
        if {"solutions", "grader", "exercises"} <= names:
            self.found.flags.append(Flag("kit", f"{where} is a copy of the kit. Its solutions were left out.", False))
            return [child for child in children if child.name not in _KIT_FOLDERS]
        return children

    def _read(self, node: Node, limit: int) -> bytes:
        content = node.read(limit)
        self.source_bytes += len(content)
        if self.source_bytes > MAX_SOURCE_BYTES:
            limit = MAX_SOURCE_BYTES // MB
            raise Refused(f"{self.part.node.name} holds more than the limit of {limit} MB of Python and notebooks.")
        return content

    def _add_cells(self, node: Node, folder: tuple[str, ...], where: str) -> None:
        """Each cell that saves itself as a file when it is run counts as that file."""
        if node.size > MAX_NOTEBOOK_BYTES:
            raise Unusable(f"{where} is larger than the limit of {MAX_NOTEBOOK_BYTES // MB} MB for a notebook.")
        raw = self._read(node, MAX_NOTEBOOK_BYTES)
        if sum(map(raw.count, b",[{")) > MAX_NOTEBOOK_VALUES:  # each takes up to 30 times its size in memory
            raise Unusable(f"{where} has more than the limit of {MAX_NOTEBOOK_VALUES:,} values. Clear its outputs.")
        try:
            cells = json.loads(raw)["cells"]
            texts = ["".join(cell["source"]) if cell["cell_type"] == "code" else "" for cell in cells]
        except ValueError, LookupError, TypeError, RecursionError:
            raise Unusable(f"{where} is damaged, or is not a Jupyter notebook.") from None
        before = len(self.found.sources)
        for number, text in enumerate(texts, 1):
            if magic := _SAVING_MAGIC.match(text):
                self._count(Node(node.name), folder, where)
                *subfolder, name = _saved_as(magic[1], magic[2].strip()[:200]).split("/")
                content = (text[magic.end() :].removesuffix("\n") + "\n").encode(errors="replace")
                if PYTHON.search(name):
                    place = f"{where}, cell {number}"
                    self.found.sources.append(
                        Source((*folder, *subfolder), name, place, content, self.part.upload, True)
                    )
        plain = "\n".join(text for text in texts if not _SAVING_MAGIC.match(text)).encode(errors="replace")
        self.found.plain_cells.append(Source(folder, node.name, f"a cell of {where} that has no `%%kata`", plain))
        if len(self.found.sources) == before:
            self.found.others.append(f"{where} (which has no `%%kata` cell)")


def _saved_as(magic: str, argument: str) -> str:
    try:
        return find_kata(argument).file if magic == "kata" else argument.removeprefix("./")
    except UsageProblem:
        return f"{argument}.py"  # it may still be recognised by what it defines
