"""The user's other files that a script imports."""

import ast
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from gptkata.grader.engine.submission import LIBRARIES, MAX_FILES
from gptkata.grader.modes.audit import scripts
from gptkata.grader.results import UsageProblem

_LEVELS_UP = 3  # a script in a package is usually run from the project's root


def _modules(tree: ast.Module) -> Iterator[str]:
    """Each name that may stand for a file, with a relative import's dots in front."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = "." * node.level + (node.module or "")
            yield base
            yield from (f"{base}{'.' * bool(node.module)}{alias.name}" for alias in node.names if alias.name != "*")


def _find(module: str, importer: Path, main: Path) -> Path | None:
    parts, level = module.lstrip(".").split("."), len(module) - len(module.lstrip("."))
    if level:
        stems = [root.joinpath(*parts) for root in importer.parents[level - 1 : level]]
    elif parts[0] in LIBRARIES:
        return None
    else:
        stems = [root.joinpath(*parts) for root in (*main.parents[: _LEVELS_UP + 1], importer.parent)]
        stems += [main.parent / parts[-1]] * (len(parts) > 1 and parts[-1].islower())  # moved out of its package
    paths = (path for stem in stems for path in (f"{stem}.py", f"{stem}/__init__.py"))
    return next((Path(path) for path in paths if os.path.isfile(path) and Path(path) != importer), None)


def gather(main: Path, script: scripts.Script) -> tuple[str, dict[str, str], dict[str, dict[str, str]]]:
    """The script's name, each file's source by its name, and for each file the file behind each module's name."""
    main = Path(os.path.abspath(main))
    read, queue = {main: script}, [main]
    imports: dict[Path, dict[str, Path]] = {}
    for path in queue:
        found = {module: _find(module, path, main) for module in _modules(read[path].tree)}
        for other in filter(None, found.values()):
            if other not in read and len(read) < MAX_FILES:
                with contextlib.suppress(UsageProblem):  # it then counts as missing, which the model may not mind
                    read[other] = scripts.read(other)
                    queue.append(other)
        imports[path] = {module: other for module, other in found.items() if other in read}
    root = os.path.commonpath([path.parent for path in read])
    names = {path: path.relative_to(root).as_posix() for path in read}
    return (
        names[main],
        {names[path]: each.text for path, each in read.items()},
        {names[path]: {module: names[other] for module, other in found.items()} for path, found in imports.items()},
    )
