"""Stubs as an interview hands them out."""

import ast
import re
from collections.abc import Callable

from gptkata.grader.engine.kata import Kata


def bare(kata: Kata) -> str:
    """Signatures, a line on what each is for, and what is not allowed."""

    def essentials(docstring: str) -> str:
        forbidden = re.search(r"^ *Not allowed.*", docstring, re.M | re.S)
        summary = docstring.partition("\n")[0]
        return f"{summary}\n\n{forbidden[0]}" if forbidden else summary

    return _with_docstrings(kata, essentials)


def specification(kata: Kata) -> str:
    """Everything that the checks demand, without the worked examples: what an interviewer would say if asked."""
    return _with_docstrings(kata, lambda docstring: re.sub(r"\n\n *>>> .*?(?=\n\n|\n *$)", "", docstring, flags=re.S))


def _with_docstrings(kata: Kata, rewrite: Callable[[str], str]) -> str:
    source = kata.stub.read_text(encoding="utf-8")
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            if docstring := ast.get_docstring(node, clean=False):
                shorter = rewrite(docstring)
                shorter = shorter if "\n" in shorter.rstrip() else shorter.rstrip()
                source = source.replace(f'"""{docstring}"""', f'"""{shorter}"""')
    return source
