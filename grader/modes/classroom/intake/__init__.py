"""Reading a class's submissions, as an LMS or the instructor laid them out."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from gptkata.grader.engine.kata import Kata
from gptkata.grader.modes.classroom.intake import folders, lms
from gptkata.grader.modes.classroom.intake.archives import MAX_FOLDER_DEPTH, MAX_NESTING, MB, Unpacker, is_archive
from gptkata.grader.modes.classroom.intake.choosing import Work
from gptkata.grader.modes.classroom.intake.gradescope import gradescope
from gptkata.grader.modes.classroom.intake.hand_in import HandIn, Layout
from gptkata.grader.modes.classroom.intake.nodes import Node, Unusable, on_disk
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.classroom import Flag

__all__ = ["Download", "HandIn", "Work", "read_download"]

MAX_DOWNLOAD_INDEX_BYTES = 128 * MB


@dataclass
class Download:
    layout: str
    hand_ins: list[HandIn]  # sorted by id, and no two have the same
    strays: list[Flag]
    _archives: Unpacker

    def __enter__(self) -> "Download":
        return self

    def __exit__(self, *_: object) -> None:
        self._archives.close()


def read_download(path: Path, katas: list[Kata], ignore: Path | None = None) -> Download:
    """Find the students in `path`, leaving out the folder `ignore`. Their files are read by `HandIn.open`."""
    root = on_disk(path.resolve(), ignore.resolve() if ignore else None)
    if not (root.listing or root.chunks):
        raise UsageProblem(f"{path} is not a file or a folder." if path.exists() else f"{path} does not exist.")
    archives = Unpacker(MAX_DOWNLOAD_INDEX_BYTES)
    try:
        layout = _find_layout(root, katas, archives)
    except BaseException:
        archives.close()
        raise
    strays = [
        Flag("stray", f"{node.name} {node.hazard or 'belongs to no student'}, and was not graded.", _matters(node))
        for node in layout.strays
    ]
    return Download(layout.name, _told_apart(layout.hand_ins), strays, archives)


def _matters(stray: Node) -> bool:
    """The instructor's own roster and assignment file often lie beside the submissions."""
    return bool(stray.hazard or stray.listing) or not stray.name.lower().endswith((".csv", ".toml"))


def _find_layout(root: Node, katas: list[Kata], archives: Unpacker) -> Layout:
    """Go down through enclosing folders and archives until there is a class, or there is one student's work."""
    trail, passed, nesting = [root], [], 0
    layout = None
    while len(trail) <= MAX_FOLDER_DEPTH:
        folder = trail[-1]
        try:
            if is_archive(folder) and nesting < MAX_NESTING:
                if not nesting:
                    archives.allow_for(folder)
                folder, nesting = archives.open(folder), nesting + 1
            nodes = folder.children()
        except Unusable:
            break  # it is found again, and flagged, when it is opened as one student's
        if layout := _from_an_lms(nodes, katas):
            layout.strays += passed
            return layout
        containers = list(filter(folders.is_container, nodes))
        if layout := folders.as_class(nodes, katas):
            layout.strays += passed
            break
        if len(containers) != 1:
            break
        passed += [node for node in nodes if node is not containers[0]]
        trail.append(containers[0])
    layout = layout or folders.as_one_student(trail, katas)
    _require_work(root, layout)
    return layout


def _from_an_lms(nodes: list[Node], katas: list[Kata]) -> Layout | None:
    """An LMS's names must outnumber the other things that could be someone's work, or they are a coincidence."""
    for read in (gradescope, lms.moodle, lms.blackboard, lms.canvas):
        layout = read(nodes, katas)
        rivals = sum(folders.is_container(node) or folders.is_code(node) for node in layout.strays)
        if layout.hand_ins and len(nodes) - len(layout.strays) > rivals:
            return layout
    return None


def _require_work(root: Node, layout: Layout) -> None:
    """A wrong path should be an error, and not a class in which nobody has handed anything in."""
    reasons: list[str] = []
    for hand_in in layout.hand_ins:
        work = hand_in.open()
        is_someones = root.listing or len(layout.hand_ins) > 1
        if work.submission or (is_someones and any(flag.kind in ("refused", "unreadable") for flag in work.flags)):
            return
        reasons = reasons or [flag.text for flag in work.flags]
    raise UsageProblem(" ".join([f"Nothing in {root.path} can be graded.", *reasons[:3]]))


def _told_apart(hand_ins: list[HandIn]) -> list[HandIn]:
    """Sort by id, make the ids unique, and flag namesakes."""
    hand_ins = sorted(hand_ins, key=lambda hand_in: _in_order(hand_in.student.id))
    names = Counter(hand_in.student.name.casefold() for hand_in in hand_ins)
    ids = Counter(hand_in.student.id for hand_in in hand_ins)
    taken = set(ids)
    numbers: Counter[str] = Counter()
    for hand_in in hand_ins:
        student = hand_in.student
        if ids[student.id] > 1:  # none of them keeps it, or a roster would give that one the row
            unique = student.id
            while unique in taken:
                numbers[student.id] += 1
                unique = f"{student.id} ({numbers[student.id]})"
            taken.add(unique)
            hand_in.student = replace(student, id=unique)
            hand_in.flags.append(Flag("namesake", f"Another submission also has the id {student.id}."))
        elif names[student.name.casefold()] > 1:
            has_lms_id = not student.id.startswith(student.name)
            hand_in.flags.append(Flag("namesake", "Another submission has the same name.", not has_lms_id))
    return hand_ins


def _in_order(id: str) -> tuple[bool, int, str, str]:
    return not id.isdecimal(), len(id) if id.isdecimal() else 0, id.casefold(), id
