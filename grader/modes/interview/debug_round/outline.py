"""What can be told about a file without running it: what each part is made of, and what it uses."""

import ast
import warnings
from collections import defaultdict

from gptkata.grader.modes.interview.debug_round.program import FILE, parts


def _names_bound(statement: ast.stmt) -> list[str]:
    """The names that a plain definition binds. Any other statement gives none, and may affect any part."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases) if aliases[0].name != "*":
            return [(alias.asname or alias.name).partition(".")[0] for alias in aliases]
        case ast.If(test=test, orelse=[]) if ast.unparse(test) == "__name__ == '__main__'":
            return ["__main__"]
        case ast.Expr(value=ast.Constant()):
            return ["__doc__"]
    return []


def _names_in(statements: list[ast.stmt]) -> set[str]:
    return {node.id for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Name)}


class Outline:
    def __init__(self, source: bytes) -> None:
        with warnings.catch_warnings(action="ignore"):
            self.statements = ast.parse(source, FILE).body
        self.binding: dict[str, list[ast.stmt]] = defaultdict(list)
        for statement in self.statements:
            for name in _names_bound(statement) or [""]:
                self.binding[name].append(statement)

    def _made_of(self, *names: str) -> list[ast.stmt]:
        """The statements that bind the names, and those of the imports, constants and helpers that they use."""
        reached = list(names)
        for name in reached:
            reached += _names_in(self.binding[name]).difference(reached, parts())
        found = {statement for name in reached for statement in self.binding[name]}
        return [statement for statement in self.statements if statement in found]

    def fingerprint(self, part: str) -> list[str]:
        """Equal in two files only if the part does the same in both, given the same other parts."""
        return [ast.dump(statement) for statement in self._made_of(part, "")]

    def helpers(self, part: str) -> set[str]:
        """The other parts that it refers to, itself or through helpers of the candidate's."""
        return (_names_in(self._made_of(part)) & parts().keys()) - {part}

    def defines(self, part: str) -> bool:
        return bool(self.binding[part]) or any(
            part in _names_bound(node)
            for statement in self.binding[""]
            for node in ast.walk(statement)
            if isinstance(node, ast.stmt)
        )
