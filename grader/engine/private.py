"""Loading an instructor's own katas from a folder. Nothing here imports torch or runs their code."""

import keyword
import os
import re
import site
import sys
from importlib.machinery import PathFinder
from pathlib import Path

from gptkata.grader.engine.form import require_well_formed
from gptkata.grader.engine.kata import EVERYTHING, GROUPS, KATAS, Kata, katas_under, spelled, use_private_katas
from gptkata.grader.engine.submission import LIBRARIES
from gptkata.grader.results import UsageProblem

_OWN_FILES = ("kata.toml", "stub.py", "solution.py", "checks.py", "mistakes.toml")


def is_kata(folder: Path) -> bool:
    """Whether it is meant as one, even if a file is missing."""
    return any(os.path.isfile(folder / name) for name in _OWN_FILES)


def _package_folders() -> list[str]:
    return [*site.getsitepackages(), site.getusersitepackages()]


def _objection_to_name(name: str) -> str | None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or keyword.iskeyword(name):
        return "is not a lower-case Python identifier, such as logit_cap"
    if re.match(r"step\d+(_|$)", name):
        return "has the form of a core step's"
    if owner := next((kata for kata in katas_under(KATAS) if name in kata.names), None):
        return f"already stands for the kit's {owner.file}"
    if name in (EVERYTHING, *map(spelled, GROUPS)):
        return "already stands for a group of exercises"
    if name in ("gptkata", "conftest") or (KATAS / f"{name}.py").exists():
        return "is taken by a module of the kit's"
    if name in LIBRARIES or PathFinder.find_spec(name, _package_folders()):
        return f"is a library's, which a student's {name}.py would hide"
    return None


def _require_out_of_reach(kata: Kata) -> None:
    """A worker has to read Python's and the system's libraries, and so can read whatever is put among them."""
    libraries = [Path(name).resolve() for name in (*_package_folders(), f"{sys.base_prefix}/lib", "/usr/lib", "/lib")]
    for path in kata.folder.rglob("*"):
        if around := next(filter(path.resolve().is_relative_to, libraries), None):
            raise UsageProblem(f"{path} lies in {around}, which students' code can read. Keep it somewhere else.")


def load_private(folder: Path, only: str | None = None) -> list[Kata]:
    """Validate the katas in a folder, or the one named `only`, and make them known to this process.

    A host learns of them through `PrivateHost(private_katas=folder)`.
    """
    folder = folder.resolve()
    if not folder.is_dir():
        raise UsageProblem(f"There is no folder of private exercises at {folder}.")
    meant = [folder / only] if only else [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    katas = [Kata(path) for path in meant if is_kata(path)]
    if not katas:
        advice = "It is one itself, so name the folder above it." if is_kata(folder) else "Each needs its own folder."
        raise UsageProblem(f"{folder} holds no folder with an exercise in it. {advice}")
    for kata in katas:
        if objection := _objection_to_name(kata.module):
            raise UsageProblem(f"{kata.folder}: the name {kata.module!r} {objection}. Rename the folder.")
        _require_out_of_reach(kata)
        require_well_formed(kata)
    use_private_katas(folder, only)
    return katas
