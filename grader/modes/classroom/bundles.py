"""The two zips that an instructor makes: the students' handout and the Gradescope autograder."""

import io
import re
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import jinja2

from gptkata.grader.engine.kata import KIT, core_track
from gptkata.grader.engine.submission import files_imported_by
from gptkata.grader.modes.classroom.assignment import Assignment
from gptkata.grader.results import UsageProblem

_MARK = b"Made by gptkata"
_EXECUTABLE = ("setup.sh", "run_autograder")
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("bundled")),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


def _filled(name: str, **values: object) -> bytes:
    versions = {"python": "{}.{}".format(*sys.version_info), "torch": metadata.version("torch").partition("+")[0]}
    return _TEMPLATES.get_template(f"{name}.jinja").render(versions | values).encode()


def handout(assignment: Assignment) -> dict[str, bytes]:
    katas = assignment.katas
    imported = {name for kata in katas for name in files_imported_by(kata.file, kata.stub.read_bytes())}
    values = {
        "assignment": assignment,
        "public": [kata.id for kata in katas if not kata.is_private],
        "lent": [kata.file for kata in core_track() if kata.file in imported and kata not in katas],
    }
    files = {kata.file: kata.stub.read_bytes() for kata in katas} | {"README.md": _filled("README.md", **values)}
    if values["public"]:
        files[".github/workflows/gptkata.yml"] = _filled("workflow.yml", **values)
    return files | {".gitignore": b".gptkata/\n.venv/\n__pycache__/\n"}


def files_in(folder: Path) -> list[Path]:
    """At any depth, apart from hidden files and Python's caches."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return [folder / path for path in paths if not any(part.startswith((".", "__pycache__")) for part in path.parts)]


def _files_under(folder: Path, name: str) -> dict[str, bytes]:
    return {f"{name}/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in files_in(folder)}


def autograder(assignment: Assignment) -> dict[str, bytes]:
    """The kit goes along as it is installed here, so Gradescope gives the marks that `grade` does."""
    assignment.late.require_time_zones()
    needs = [need for need in metadata.requires("gptkata") or [] if not re.match(r"torch\b|.*extra ==", need)]
    files = {name: _filled(name) for name in _EXECUTABLE}
    files["requirements.txt"] = "".join(f"{need}\n" for need in [*needs, *assignment.packages]).encode()
    files["assignment.toml"] = assignment.path.read_bytes() if assignment.path else b""
    files |= {f"gptkata/{name}": (KIT / name).read_bytes() for name in ("__init__.py", "cli.py")}
    for name in ("exercises", "solutions", "grader"):
        files |= _files_under(KIT / name, f"gptkata/{name}")
    return files | (_files_under(assignment.private, "private") if assignment.private else {})


def _is_ours(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return archive.comment == _MARK


def write(path: Path, files: dict[str, bytes]) -> None:
    """It replaces a zip that it made, and no other file."""
    if path.exists() and not _is_ours(path):
        raise UsageProblem(f"{path} exists, and gptkata did not make it. Name another file with --out.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = _MARK
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, without which the mode is ignored
            entry.external_attr = (0o100755 if name in _EXECUTABLE else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    path.write_bytes(buffer.getvalue())
