"""Runs the definitions that a model needs, and not the script around them."""

import __future__

import ast
import builtins
import contextlib
import importlib
import math
import re
import signal
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from types import CodeType, ModuleType
from typing import Any

import torch

from .outline import CONFIG_NAME, Outline
from .rewriting import GUESS, SIZE, VOCABULARY_NAME, last_name
from .sizes import ESSENTIAL, Sizing, role_of
from .slicing import names_read, names_set, needed, simple_statements
from .stand_ins import GuessedSettings, StandIn, Tokenizer, is_installed

STATEMENT_SECONDS = 2
_IMPORTED_AT_ONCE = sys.stdlib_module_names | {"torch", "numpy", "einops", "typing_extensions"}
_USUAL_IMPORTS = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional, "math": math}


class TooSlow(BaseException):
    pass


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    def stop(*details: Any) -> None:
        raise TooSlow(f"it was still running after {STATEMENT_SECONDS} seconds")

    if sys.platform == "win32":
        yield
        return
    signal.signal(signal.SIGVTALRM, stop)
    outer, _ = signal.setitimer(signal.ITIMER_VIRTUAL, STATEMENT_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, outer)


@cache
def _compiled(statement: ast.stmt, filename: str) -> CodeType:
    """Annotations are not evaluated, since they often name a package that only a type checker needs."""
    return compile(ast.Module([statement], []), filename, "exec", __future__.annotations.compiler_flag, True)


@cache
def _slices(outline: Outline, wanted: frozenset[str], never: frozenset[str]) -> dict[str, list[ast.stmt]]:
    """What to run of each file. Whatever one of them mentions may be defined in another."""
    while True:
        kept = {
            file: needed(outline.statements(file), wanted | outline.settings_in(file), never) for file in outline.trees
        }
        nodes = (node for statements in kept.values() for each in statements for node in ast.walk(each))
        mentioned = {node.name if isinstance(node, ast.alias) else last_name(node) for node in nodes}
        if len(kept) == 1 or mentioned <= wanted:
            return kept
        wanted |= mentioned


class Program:
    """The files, loaded once with one set of sizes."""

    def __init__(
        self, outline: Outline, imports: dict[str, dict[str, str]], sizing: Sizing, wanted: set[str], models: list[str]
    ) -> None:
        self.outline, self.imports, self.sizing, self.wanted = outline, imports, sizing, frozenset(wanted)
        self.never_call = frozenset(["input", "fit", *outline.trainers, *models])
        self.modules: dict[str, ModuleType] = {}
        self.failures: dict[str, BaseException] = {}  # why a name is missing
        self.missed: list[str] = []  # what was used of packages that are not there
        self.optional = {
            (getattr(node, "module", None) or alias.name).partition(".")[0]
            for attempt in outline.every(ast.Try)
            for node in attempt.body
            if isinstance(node, (ast.Import, ast.ImportFrom))
            for alias in node.names
        }

    def namespace(self, file: str) -> dict[str, Any]:
        if file not in self.modules:
            module = self.modules[file] = ModuleType(f"audited_{len(self.modules)}")
            sys.modules[module.__name__] = module  # dataclasses look for it there
            own = {"__import__": lambda *args, **kwargs: self._import(file, *args, **kwargs)}
            own |= {SIZE: self.sizing, GUESS: self.sizing.guess}  # type: ignore[dict-item]
            vars(module).update(__file__=self.outline.folder + file, __builtins__=vars(builtins) | own)
            statements = _slices(self.outline, self.wanted, self.never_call)[file]
            self.run(statements, file, vars(module))
            self._guess(set().union(*map(names_read, statements)), vars(module))
        return vars(self.modules[file])

    def run(self, statements: Iterable[ast.stmt], file: str, namespace: dict[str, Any]) -> None:
        """A statement that fails, as one that reads data does, leaves its names to be guessed or missed."""
        for statement in statements:
            names = [name for each in simple_statements([statement]) for name in names_set(each)]
            before = {name: namespace[name] for name in names if name in namespace}
            is_import = isinstance(statement, (ast.Import, ast.ImportFrom, ast.Try))
            try:
                with contextlib.nullcontext() if is_import else _time_limit():
                    exec(_compiled(statement, self.outline.folder + file), namespace)
            except BaseException as error:
                cause = self.failures.get(getattr(error, "name", None) or "", error)
                self.failures.update(dict.fromkeys(names, cause))
                if isinstance(statement, ast.ClassDef):
                    namespace.pop(statement.name, None)  # an earlier version must not be audited in its place
                elif is_import:
                    namespace.update({name: self._stand_in(f".{name}") for name in names if name not in before})
                else:
                    self._guess(names, namespace)
            if is_import:  # as when a notebook writes a cell to a file and then imports it
                namespace.update({name: old for name, old in before.items() if isinstance(namespace[name], StandIn)})

    def _guess(self, names: Iterable[str], namespace: dict[str, Any]) -> None:
        for name in sorted(names):
            if hasattr(builtins, name) or name.startswith("__") or not (name.islower() or name.isupper()):
                continue
            is_left_open = role_of(name) in ESSENTIAL and type(namespace.get(name)) in (int, type(None))
            if name in namespace and not (is_left_open and not namespace[name]):
                continue
            if name in self.failures and (VOCABULARY_NAME.search(name) or re.fullmatch(r"(?i)tok|enc|sp|bpe", name)):
                namespace[name] = Tokenizer(self.sizing.guess("vocab_size"))
            elif name in self.failures and CONFIG_NAME.search(name) and not role_of(name):  # as from a YAML file
                namespace[name] = GuessedSettings(self.guess_setting)
            elif len(name) > 1 or name in self.failures and name.isupper():
                with contextlib.suppress(KeyError):
                    namespace[name] = self.sizing.guess(name)

    def guess_setting(self, name: str) -> Any:
        """None for a name that says nothing."""
        if (choice := self.outline.first_choice(name)) is None:
            with contextlib.suppress(KeyError):
                return self.sizing.guess(name)
            if self.outline.is_number(name):
                return self.sizing.guess_number(name)
        self.sizing.guesses[name] = choice
        return choice

    def _stand_in(self, dotted: str) -> StandIn:
        return StandIn(dotted, self.sizing, self.missed)

    def _own_module(self, file: str, dotted: str) -> ModuleType | None:
        """One of the user's files, or a folder of them."""
        known = self.imports.get(file, {})
        prefix = dotted if dotted.endswith(".") else f"{dotted}."
        children = {key[len(prefix) :].partition(".")[0] for key in known if key.startswith(prefix)} - {""}
        if dotted not in known and not children:
            return None
        if dotted in known:
            self.namespace(known[dotted])
        module = self.modules[known[dotted]] if dotted in known else ModuleType(dotted)
        for child in children - set(vars(module)):
            setattr(module, child, self._own_module(file, prefix + child))
        return module

    def _import(
        self, file: str, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        package = name.partition(".")[0]
        returned = "." * level + (name if fromlist else package)
        if own := self._own_module(file, returned):
            return own
        if not level and (package in _IMPORTED_AT_ONCE and is_installed(package) or package in self.optional):
            return importlib.__import__(name, fromlist=fromlist or ())
        if fromlist and "*" in fromlist and globals is not None:
            globals.update(_USUAL_IMPORTS | globals)
            if is_installed(returned):
                return importlib.import_module(name)
            self.missed.append(returned)
        return self._stand_in(returned)
