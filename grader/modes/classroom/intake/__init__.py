"""Reading a class's submissions, as an LMS or the instructor laid them out."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from gptkata.grader.engine.kata import Kata
from gptkata.grader.modes.classroom.intake import folders, lms
from gptkata.grader.modes.classroom.intake.archives import MAX_FOLDER_DEPTH, MAX_NESTING, Unpacker, is_archive
from gptkata.grader.modes.classroom.intake.choosing import Work
from gptkata.grader.modes.classroom.intake.gradescope import gradescope
from gptkata.grader.modes.classroom.intake.hand_in import HandIn, Layout
from gptkata.grader.modes.classroom.intake.nodes import Node, Refused, Unusable, on_disk
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.classroom import Flag, some_of

__all__ = ["Download", "HandIn", "Work", "read_download"]

MAX_LISTED_IN_A_DOWNLOAD = 1_000_000
MAX_DOWNLOADS_SIDE_BY_SIDE = 20
_NOT_READ = ("refused", "unreadable", "fault")


@dataclass
class Download:
    layout: str
    hand_ins: list[HandIn]  # sorted by id, and no two have the same
    strays: list[Flag]
    _archives: Unpacker

    def __enter__(self) -> Download:
        return self

    def __exit__(self, *_: object) -> None:
        self._archives.close()


def read_download(path: Path, katas: list[Kata], ignore: Path | None = None) -> Download:
    """Find the students in `path`, leaving out the folder `ignore`. Their files are read by `HandIn.open`."""
    root = on_disk(path.resolve(), ignore.resolve() if ignore else None)
    if not (root.listing or root.chunks):
        raise UsageProblem(f"{path} is not a file or a folder." if path.exists() else f"{path} does not exist.")
    archives = Unpacker(MAX_LISTED_IN_A_DOWNLOAD)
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
    layout, trail, containers = _descend(root, katas, archives)
    if not layout or layout.name == folders.LAYOUT:
        _refuse_several_classes(root, containers, bool(layout), katas)
        layout = layout or folders.as_one_student(trail, katas)
        _require_work(root, layout)
    return layout


def _descend(root: Node, katas: list[Kata], archives: Unpacker) -> tuple[Layout | None, list[Node], list[Node]]:
    """Go down through enclosing folders and archives until there is a class, or there is one student's work.

    Returns the class, the way to it, and the folders and archives that lie there.
    """
    trail, nesting = [root], 0
    passed: list[Node] = []
    while len(trail) <= MAX_FOLDER_DEPTH:
        folder = trail[-1]
        try:
            if is_archive(folder) and nesting < MAX_NESTING:
                if not nesting:
                    archives.allow_for(folder)
                folder, nesting = archives.open(folder), nesting + 1
            nodes = folder.children()
        except Refused as refusal:
            if folder is root:
                raise UsageProblem(f"{refusal} If it is a whole class, unpack it and grade the folder.") from None
            break
        except Unusable:
            break  # it is found again, and flagged, when it is opened as one student's
        containers = list(filter(folders.is_container, nodes))
        if layout := _from_an_lms(nodes, katas) or folders.as_class(nodes, katas):
            layout.strays += passed
            return layout, trail, containers
        if len(containers) != 1:
            return None, trail, containers
        passed += [node for node in nodes if node is not containers[0]]
        trail.append(containers[0])
    return None, trail, []


def _from_an_lms(nodes: list[Node], katas: list[Kata]) -> Layout | None:
    """An LMS's names must outnumber the other things that could be someone's work, or they are a coincidence."""
    readings = (read(nodes, katas) for read in (gradescope, lms.moodle, lms.blackboard, lms.canvas))
    layout = min(readings, key=lambda layout: len(layout.strays))
    rivals = sum(folders.is_container(node) or folders.is_code(node) for node in layout.strays)
    return layout if layout.hand_ins and len(nodes) - len(layout.strays) > rivals else None


def _refuse_several_classes(root: Node, containers: list[Node], are_students: bool, katas: list[Kata]) -> None:
    """A download beside its unpacked copy, or one for each section, must not be graded as a student or two.

    Where they look like students, all that hold work must be classes: what one student hands in can't stop the rest.
    """
    classes = []
    members: Counter[str] = Counter()
    for node in containers if len(containers) <= MAX_DOWNLOADS_SIDE_BY_SIDE else []:
        with Unpacker() as archives, suppress(UsageProblem):
            inner = _descend(node, katas, archives)[0]
            if inner and len(inner.hand_ins) > 1:
                works = (hand_in for hand_in in inner.hand_ins if hand_in.open().submission)
                classes += [node.name] * (len(list(islice(works, 3))) >= (3 if inner.name == folders.LAYOUT else 1))
                members.update(hand_in.student.id for hand_in in inner.hand_ins if inner.name == folders.LAYOUT)
        if are_students and node.name not in classes and folders.steps_in([node], katas):
            return
    # Sections hold different people, whereas students who follow one template have subfolders of the same names.
    are_alike = bool(members) and 2 * len(members) <= members.total()
    if classes and not (are_students and are_alike):
        raise UsageProblem(f"{root.path} holds a whole class beside other folders. Name one of: {some_of(classes)}.")


def _require_work(root: Node, layout: Layout) -> None:
    """A wrong path should be an error, and not a class in which nobody has handed anything in."""
    reasons: list[str] = []
    for hand_in in layout.hand_ins:
        work = hand_in.open()
        is_someones = root.listing or len(layout.hand_ins) > 1
        if work.submission or (is_someones and any(flag.kind in _NOT_READ for flag in work.flags)):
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
