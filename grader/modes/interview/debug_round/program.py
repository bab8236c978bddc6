"""Assembles the round's one file from the kit's solutions."""

import ast
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from gptkata.grader.engine.kata import Kata, core_track, read_toml

FILE = "gpt.py"
HERE = Path(__file__).parent


@cache
def settings() -> dict[str, Any]:
    return read_toml(HERE / "round.toml")


def definitions(source: str) -> dict[str, str]:
    """The text of each top-level function and class, with its decorators."""
    lines = source.splitlines()
    return {
        node.name: "\n".join(lines[min(n.lineno for n in (node, *node.decorator_list)) - 1 : node.end_lineno])
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }


@cache
def solved(kata: Kata) -> dict[str, str]:
    return definitions(kata.solution.read_text(encoding="utf-8"))


@cache
def parts() -> dict[str, Kata]:
    """The functions and classes that are marked, in the file's order, each with the kata that checks it."""
    return {name: kata for kata in core_track() for name in solved(kata) if name in settings()["parts"]}


def presented(part: str, code: str) -> str:
    """With the part's docstring, and without what could point at an edit: a stale comment, or a `pass`."""
    code = re.sub(r"  # .*|\n +pass$", "", code, flags=re.MULTILINE)
    docstring = f'    """{settings()["parts"][part]}"""\n' + "\n" * code.startswith("class ")
    header, _, body = code.partition(":\n")
    return f"{header}:\n{docstring}{body}"


@cache
def right_code(part: str) -> str:
    return presented(part, solved(parts()[part])[part])


def assemble(replaced: Mapping[str, str]) -> str:
    """The whole file, with the code of some parts replaced."""
    code = "\n\n\n".join(replaced.get(part) or right_code(part) for part in parts())
    return Template((HERE / "template.txt").read_text(encoding="utf-8")).substitute(parts=code)
