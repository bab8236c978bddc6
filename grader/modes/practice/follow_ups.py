"""Which follow-ups a workspace holds. A file's name can't tell, since a learner's own helper may be called rope.py."""

import contextlib
import re
from pathlib import Path

from gptkata.grader.engine.kata import Kata, all_katas, core_track, in_teaching_order
from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.practice import workspace
from gptkata.grader.modes.practice.history import History
from gptkata.grader.results import UsageProblem

_ADDED = "add"


def _on_record(folder: Path, kind: str) -> set[str]:
    """A damaged record must not stop a check, and the commands that show progress report it."""
    with contextlib.suppress(UsageProblem):
        return {event.kata for event in History(folder).events(kind)}
    return set()


def _imported_by_core(folder: Path) -> set[str]:
    return set(Submission.read(folder, core_track()).files)


def _names_every_part(folder: Path, kata: Kata) -> bool:
    source = Submission.read(folder, [kata], other_steps=False).files.get(kata.file, b"")
    return {part.encode() for part in kata.parts()} <= set(re.findall(rb"\w+", source))


def katas_in(folder: Path) -> list[Kata]:
    """The core track, the follow-ups that were added, and any that came another way, such as with a clone."""
    present = [kata for kata in all_katas() if not kata.number and (folder / kata.file).is_file()]
    added = _on_record(folder, _ADDED) if present else set()
    if unexplained := [kata for kata in present if kata.id not in added]:
        helpers, checked = _imported_by_core(folder), _on_record(folder, "check")
        candidates = [kata for kata in unexplained if kata.file not in helpers]
        added |= {kata.id for kata in candidates if kata.id in checked or _names_every_part(folder, kata)}
    return in_teaching_order([*core_track(), *(kata for kata in present if kata.id in added)])


def note_added(folder: Path, katas: list[Kata]) -> None:
    if follow_ups := {kata.id: dict[str, object]() for kata in katas if not kata.number}:
        with contextlib.suppress(UsageProblem):  # a fresh stub is recognised without the record too
            History(folder).add(_ADDED, follow_ups)


def add(folder: Path, katas: list[Kata]) -> list[Kata]:
    """Write the stubs that are missing, and return the katas whose stubs were."""
    written = [kata for kata in katas if workspace.write_new(folder / kata.file, kata.stub.read_bytes())]
    note_added(folder, written)
    return written


def replace(folder: Path, kata: Kata, content: bytes) -> Path | None:
    """As `workspace.replace`, but a helper that a core step imports is left alone."""
    if kata not in katas_in(folder) and kata.file in _imported_by_core(folder):
        raise UsageProblem(in_the_way(kata))
    backup = workspace.replace(folder, kata, content)
    note_added(folder, [kata])
    return backup


def in_the_way(kata: Kata) -> str:
    return f"{kata.file} is a file of your own, so it was kept. To do the exercise, rename it and add {kata.id} again."
