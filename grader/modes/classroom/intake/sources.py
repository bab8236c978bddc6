"""A Python file that was handed in, and what its name and its content say about the step it answers."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from importlib.util import decode_source
from itertools import islice

from gptkata.grader.engine.kata import Kata, katas_by_module
from gptkata.grader.engine.submission import MAX_FILE_BYTES
from gptkata.grader.modes.saved_text import as_saved

_COPY_MARK = r"-\d{1,3}|[ _]?\(\d{1,3}\)| \d{1,3}|(?: -)? copy"
PYTHON = re.compile(rf"\.py(?:\.py|\.txt|{_COPY_MARK}){{0,4}}$", re.IGNORECASE)
NOTEBOOK = re.compile(rf"\.ipynb(?:\.json|\.txt|{_COPY_MARK}){{0,4}}$", re.IGNORECASE)
_DECORATION = re.compile(rf"^copy of |(?:{_COPY_MARK}){{1,4}}$", re.IGNORECASE)
_DEFINITION = re.compile(rb"^(?:def|class)[ \t]+(\w+)", re.MULTILINE)
_ASSIGNMENT = re.compile(rb"^(\w+)[ \t]*=", re.MULTILINE)  # of a lambda, say


class Evidence(IntEnum):
    """Why a file is taken for a step, strongest first."""

    NAME = 0  # the step's own, apart from case and what copying or uploading adds
    CELL = 1
    HINT = 2  # its name mentions the step
    DEFINITIONS = 3


def plain_stem(name: str) -> str:
    """`Step3_Attention (2).py.txt` gives `step3_attention`."""
    stem = _DECORATION.sub("", NOTEBOOK.sub("", PYTHON.sub("", name[-255:])))
    return re.sub(r"[- ]", "_", stem.strip().lower())


def _code_lines(content: bytes, limit: int | None = None) -> list[bytes]:
    lines = (line.strip() for line in content.removeprefix(b"\xef\xbb\xbf").splitlines())
    return list(islice((line for line in lines if line and not line.startswith(b"#")), limit))


@cache
def _stub(kata: Kata) -> tuple[list[bytes], set[bytes]]:
    """Its lines, and the names that an answer defines."""
    content = kata.stub.read_bytes()
    return _code_lines(content), {name for name in _DEFINITION.findall(content) if not name.startswith(b"_")}


@cache
def mention_of(kata: Kata) -> re.Pattern[str]:
    """Finds the step in a plain stem."""
    number = rf"step_?0?{kata.number}(?!\d)|" if kata.number else ""
    return re.compile(rf"{number}(?<![a-z]){re.escape(kata.title.lower())}(?![a-z])")


@dataclass(eq=False)
class Source:
    folder: tuple[str, ...]
    name: str
    where: str  # its path in the download
    raw: bytes
    upload: int = 0
    is_cell: bool = False

    @cached_property
    def stem(self) -> str:
        return plain_stem(self.name)

    @cached_property
    def content(self) -> bytes:
        """As saved, if Python can read that. Otherwise in UTF-8."""
        if len(self.raw) > MAX_FILE_BYTES or _python_can_read(self.raw):
            return self.raw
        text = as_saved(self.raw)
        return text.encode() if text else self.raw

    @property
    def is_text(self) -> bool:
        return _python_can_read(self.content) and not self.content.startswith((b"{\\rtf", b"%PDF"))

    @cached_property
    def _defined(self) -> set[bytes]:
        """Found without parsing, so that a file with a syntax error is recognised too."""
        code = self.content.removeprefix(b"\xef\xbb\xbf")
        return {*_DEFINITION.findall(code), *_ASSIGNMENT.findall(code)}

    def share_of(self, kata: Kata) -> float:
        """How many of the step's functions and classes it defines, from 0 to 1."""
        names = _stub(kata)[1]
        return len(names & self._defined) / max(len(names), 1)

    def is_unwritten(self, kata: Kata) -> bool:
        """Whether it is empty or the stub, comments and spacing aside."""
        stub = _stub(kata)[0]
        return _code_lines(self.content, len(stub) + 1) in ([], stub)

    def same_code_as(self, other: Source) -> bool:
        return self.content.rstrip().splitlines() == other.content.rstrip().splitlines()

    def evidence_for(self, kata: Kata) -> Evidence | None:
        if self.stem == kata.module.lower():
            return Evidence.CELL if self.is_cell else Evidence.NAME
        if self.stem in katas_by_module():
            return None  # another step's file, even if it has its own copy of this step's code
        share = self.share_of(kata)
        if share and mention_of(kata).search(self.stem):
            return Evidence.HINT
        return Evidence.DEFINITIONS if share >= 0.5 else None


def _python_can_read(content: bytes) -> bool:
    try:
        return "\0" not in decode_source(content)
    except SyntaxError, ValueError, LookupError:
        return False
