"""A script or a notebook, as Python source."""

import ast
import json
import re
import textwrap
import warnings
from dataclasses import dataclass, field
from pathlib import Path

from gptkata.grader.modes.saved_text import as_saved, read_bytes_within
from gptkata.grader.results import UsageProblem

MAX_SAVED_BYTES = 64 * 2**20  # a notebook is mostly its outputs
MAX_CODE_CHARACTERS = 512 * 1024
_MAGIC = re.compile(r"([ \t]*)(?:\w+ *= *(?=!))?(?:[!%?]|(?:pip3?|conda|cd|ls|wget) |[\w.]+\?+$)")
_CELL_OF_PYTHON = re.compile(r"\s*%%(time|capture|writefile|file|prun)")
_MOST_MAGICS = 200


@dataclass
class Script:
    text: str
    tree: ast.Module
    cells: list[list[int]] = field(default_factory=list)  # each code cell's first line and its number
    left_out: list[str] = field(default_factory=list)


def _parse(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except ValueError, RecursionError, MemoryError:
        raise SyntaxError("it holds null bytes, or is nested too deeply") from None


def _without_magics(text: str) -> Script:
    """Lines such as `!pip install` become `pass`. Only those that Python rejects do, as `% 2` may continue a line."""
    lines = re.split(r"\r\n?|\n", text)
    for _ in range(_MOST_MAGICS):
        try:
            return Script(text := "\n".join(lines), _parse(text))
        except SyntaxError as error:
            rejected = range((error.lineno or 1) - 1, -1, -1)
            index = next((each for each in rejected if each < len(lines) and _MAGIC.match(lines[each])), None)
            if index is None:
                raise
            indent = len(lines[index]) - len(lines[index].lstrip())
            while lines[index].endswith("\\") and index + 1 < len(lines):
                lines[index], index = "", index + 1
            lines[index] = f"{' ' * indent}pass"
    raise SyntaxError("it has too many lines that are not Python")


def _refuse_if_long(name: str, size: int) -> None:
    if size > MAX_CODE_CHARACTERS:
        raise UsageProblem(f"{name} has more code than the limit of {MAX_CODE_CHARACTERS // 1024} KB.")


def from_text(name: str, text: str) -> Script:
    _refuse_if_long(name, len(text))
    try:
        return _without_magics(text)
    except SyntaxError as error:
        line = f"\n  {name}, line {error.lineno}\n    {(error.text or '').strip()[:200]}" if error.lineno else ""
        raise UsageProblem(f"{name} is not valid Python: {error.msg}.{line}") from None


def _from_notebook(name: str, text: str) -> Script:
    try:
        numbered = enumerate(json.loads(text)["cells"], 1)
        cells = {number: "".join(cell["source"]) for number, cell in numbered if cell["cell_type"] == "code"}
    except ValueError, KeyError, TypeError, RecursionError:
        raise UsageProblem(f"{name} is not a notebook in Jupyter's format 4.") from None
    _refuse_if_long(name, sum(map(len, cells.values())))
    lines, starts, left_out = list[str](), [], []
    for number, source in cells.items():
        if source.lstrip().startswith("%%") and not _CELL_OF_PYTHON.match(source):
            continue
        try:
            code = _without_magics(textwrap.dedent(source)).text
        except SyntaxError as error:
            if "class " in source:
                left_out.append(f"Cell {number} was left out, as its line {error.lineno} is not Python: {error.msg}.")
            continue
        starts.append([len(lines) + 1, number])
        lines += [*code.split("\n"), ""]
    return Script(text := "\n".join(lines), _parse(text), starts, left_out)


def decode(name: str, raw: bytes) -> str:
    if (text := as_saved(raw)) is None:
        raise UsageProblem(f"{name} is not a text file. The audit takes a Python script or a notebook.")
    return text


def read(path: Path) -> Script:
    text = decode(path.name, read_bytes_within(path, MAX_SAVED_BYTES))
    is_notebook = path.suffix.lower() == ".ipynb" or text.lstrip().startswith("{") and '"nbformat"' in text
    return (_from_notebook if is_notebook else from_text)(path.name, text)
