"""Picks out of a script the statements that some names depend on. Loops, prints and training never are."""

import ast
import copy
from collections.abc import Iterable, Iterator
from functools import cache

from .rewriting import last_name

_BRANCHING = (ast.If, ast.Try, ast.With)
_BLOCKS = ("body", "handlers", "orelse", "finalbody")
_SETTERS = {"update", "add_argument", "set_defaults", "setdefault", "merge_from_dict", "append", "extend"}


def unguarded(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Sizes are often set under `if __name__ == "__main__":`, so that counts as the top level too."""
    for statement in statements:
        if isinstance(statement, ast.If) and "__name__" in names_read(statement.test):
            yield from statement.body
        else:
            yield statement


@cache
def names_read(node: ast.AST) -> frozenset[str]:
    """The names that `node` takes from the scope around it."""
    if isinstance(node, ast.Name):
        return frozenset([node.id] if isinstance(node.ctx, ast.Load) else [])
    if isinstance(node, ast.FunctionDef):
        inside = [part for statement in node.body for part in ast.walk(statement)]
        own = {part.id for part in inside if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
        own |= {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}
        own -= {name for part in inside if isinstance(part, ast.Global) for name in part.names}
        outside = frozenset().union(*map(names_read, [node.args, *node.decorator_list]))
        return outside | (frozenset().union(*map(names_read, node.body)) - own)
    return frozenset().union(*map(names_read, ast.iter_child_nodes(node)))


def _roots(target: ast.AST) -> Iterator[str]:
    if isinstance(target, ast.Name):
        yield target.id
    elif isinstance(target, (ast.Tuple, ast.List)):
        for item in target.elts:
            yield from _roots(item)
    elif isinstance(target, (ast.Attribute, ast.Subscript, ast.Starred)):
        yield from _roots(target.value)


@cache
def names_set(statement: ast.stmt) -> frozenset[str]:
    """The names that a simple statement binds, or whose object it fills in."""
    if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
        return frozenset([statement.name])
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return frozenset(alias.asname or alias.name.partition(".")[0] for alias in statement.names)
    if isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        # Switches such as torch.backends.cuda.matmul.allow_tf32 are no part of a model.
        return frozenset(name for target in targets for name in _roots(target)) - {"torch", "os"}
    if isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
        if isinstance(call.func, ast.Attribute) and call.func.attr in _SETTERS:
            return frozenset(_roots(call.func)) - {"sys", "os"}
    return frozenset()


def simple_statements(statements: Iterable[ast.AST]) -> Iterator[ast.stmt]:
    for statement in statements:
        if isinstance(statement, (*_BRANCHING, ast.ExceptHandler)):
            yield from simple_statements(part for block in _BLOCKS for part in getattr(statement, block, []))
        elif isinstance(statement, ast.stmt):
            yield statement


def _pruned(statement: ast.AST, kept: set[ast.stmt]) -> ast.AST | None:
    if not isinstance(statement, (*_BRANCHING, ast.ExceptHandler)):
        return statement if statement in kept else None
    if not isinstance(statement, ast.ExceptHandler) and kept.isdisjoint(simple_statements([statement])):
        return None
    shell = copy.copy(statement)
    for block in _BLOCKS:
        if parts := getattr(statement, block, None):
            remaining = [part for each in parts if (part := _pruned(each, kept))]
            setattr(shell, block, remaining or [ast.copy_location(ast.Pass(), statement)])
    return shell


def _calls_any(statement: ast.stmt, names: frozenset[str]) -> bool:
    return not isinstance(statement, (ast.FunctionDef, ast.ClassDef)) and any(
        isinstance(node, ast.Call) and last_name(node.func) in names for node in ast.walk(statement)
    )


def needed(statements: list[ast.stmt], wanted: Iterable[str], never_call: frozenset[str]) -> list[ast.stmt]:
    """The statements, cut down to what `wanted` needs."""
    names, kept = {*wanted, "*"}, set[ast.stmt]()
    simple = list(simple_statements(statements))
    while True:
        new = [each for each in simple if each not in kept and names_set(each) & names]
        kept.update(each for each in new if not _calls_any(each, never_call))
        pruned = [part for each in statements if isinstance(part := _pruned(each, kept), ast.stmt)]
        read = set().union(*map(names_read, pruned))
        if read <= names:
            return pruned
        names |= read
