"""The bulk downloads of Canvas, Moodle and Blackboard, which say whose a file is in its name."""

import re
from collections import defaultdict
from itertools import takewhile
from statistics import median
from typing import NamedTuple

from gptkata.grader.engine.kata import Kata
from gptkata.grader.modes.classroom.intake.hand_in import HandIn, Layout
from gptkata.grader.modes.classroom.intake.inventory import Part
from gptkata.grader.modes.classroom.intake.nodes import Node, Unusable
from gptkata.grader.results.classroom import Flag, Student

PARTICIPANT = "Participant {}"  # the alias that marks an id as Moodle's number for one assignment, not for the user

_CANVAS_FILE = r"(?:(?P<upload>[0-9]{1,20})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))$"
_CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_|late_)?anon_(?P<id>[A-Za-z0-9]+)_{_CANVAS_FILE}", re.DOTALL)
_CANVAS_AFTER_NAME = re.compile(rf"_(?P<late>LATE_|late_)?(?P<id>[1-9][0-9]{{0,19}})_{_CANVAS_FILE}", re.DOTALL)
_MOODLE = re.compile(r"(?P<who>.*?)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*)|(?P<suffix>\.zip))?", re.DOTALL)
_BLACKBOARD = re.compile(r"(?P<who>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.DOTALL)
_RECEIPT_NAME = re.compile(r"[^:\n]+:\s*(?P<name>[^\n]*?)\s*\((?P<id>[^()\n]+)\)\s*$", re.MULTILINE)


class _CanvasName(NamedTuple):
    name: str
    id: str
    late: bool
    upload: str
    file: str


def _canvas_readings(text: str) -> list[_CanvasName]:
    """Both a group's name and a file's may hold numbers between underscores, so there can be several readings."""
    if match := _CANVAS_ANONYMOUS.match(text):
        found = [(f"anon_{match['id']}", match)]
    else:
        starts = (underscore.start() for underscore in re.finditer("_", text[:255]))
        found = [(text[:start], match) for start in starts if (match := _CANVAS_AFTER_NAME.match(text, start))]
    readings = [
        _CanvasName(name, m["id"], bool(m["late"]), m["upload"] or "", m["file"] or m["typed"]) for name, m in found
    ]
    return [reading for reading in readings if reading.late][:1] or readings


def canvas(nodes: list[Node], katas: list[Kata]) -> Layout:
    readings = [_canvas_readings(node.name) for node in nodes]
    certain = [found[0] for found in readings if len(found) == 1]
    known = {(reading.name, reading.id) for reading in certain}
    id_digits = median([len(reading.id) for reading in certain] or [0])
    upload_digits = median([len(reading.upload) for reading in certain if reading.upload] or [0])

    def oddness(reading: _CanvasName) -> tuple[bool, float]:
        """The right reading has numbers as long as the rest of the class's."""
        if not certain:
            return False, len(reading.id) < 3
        distance = abs(len(reading.id) - id_digits) + (
            abs(len(reading.upload) - upload_digits) if reading.upload else 0
        )
        return (reading.name, reading.id) not in known, distance

    files = defaultdict(list)
    for node, found in zip(nodes, readings, strict=True):
        if found:
            reading = min(found, key=oddness)
            files[reading.name, reading.id].append((reading, node))
    hand_ins = []
    for (name, id), own in files.items():
        student = Student(id, name or id, marked_late=any(reading.late for reading, _ in own))
        hand_ins.append(HandIn(student, [Part(node, r.file, int(r.upload or 0)) for r, node in own], katas))
    # Dates look like Canvas's numbers. But there a user has one name, and a file has a number of its own.
    ids = {id for _, id in files}
    uploads = [reading.upload for own in files.values() for reading, _ in own]
    if len(files) >= 2 * len(ids) or (len(ids) == 1 and len(set(uploads)) < len(uploads)):
        return Layout("Canvas", [], nodes)
    return Layout("Canvas", hand_ins, [node for node, found in zip(nodes, readings, strict=True) if not found])


def moodle(nodes: list[Node], katas: list[Kata]) -> Layout:
    hand_ins: dict[Student, HandIn] = {}
    strays = []
    for node in nodes:
        if not (match := _MOODLE.fullmatch(node.name)):
            strays.append(node)
            continue
        name, *extras = match["who"].split("_")
        number = next((extra for extra in reversed(extras) if extra.isdecimal()), "")
        if number:
            extras.remove(number)
        if not (login := "_".join(extras).strip("_")) or (" " not in name and login.istitle()):
            name, login = " ".join([name, *extras]).strip(), ""
        aliases = tuple(filter(None, [number and PARTICIPANT.format(number), login]))
        id = number or name or node.name
        student = Student(id, aliases[0] if name == "Participant" and number else name, aliases)
        hand_ins.setdefault(student, HandIn(student, [], katas)).parts.append(Part(node, match["file"] or ""))
    return Layout("Moodle", list(hand_ins.values()), strays)


def _receipt(node: Node) -> re.Match[str] | None:
    """Only its first line is read: students write some of the others."""
    try:
        return _RECEIPT_NAME.match(node.read(500).decode("utf-8-sig", errors="replace"))
    except Unusable:
        return None  # the file names still say whose work it is


def blackboard(nodes: list[Node], katas: list[Kata]) -> Layout:
    attempts: dict[str, dict[str, list[Part]]] = defaultdict(lambda: defaultdict(list))
    receipts, strays = {}, []
    for node in nodes:
        if not (match := _BLACKBOARD.fullmatch(node.name[:1000])):
            strays.append(node)
            continue
        parts = attempts[match["who"]][match["time"]]
        if match["file"]:
            parts.append(Part(node, match["file"]))
        elif receipt := _receipt(node):
            receipts[match["who"]] = receipt.groupdict()
    # Both the title and a username may hold underscores. A receipt settles it; else the title is what all share.
    titles = [who.removesuffix(r["id"]) for who, r in receipts.items() if who.endswith(f"_{r['id']}")]
    words = zip(*(who.split("_")[:-1] for who in attempts), strict=False)
    title = titles[0] if titles else "".join(f"{same[0]}_" for same in takewhile(lambda w: len(set(w)) == 1, words))
    hand_ins = []
    for who, by_time in attempts.items():
        id = who.removeprefix(title) if title and who.startswith(title) else who.rpartition("_")[2]
        with_files = sorted(time for time, parts in by_time.items() if parts)
        time = with_files[-1] if with_files else max(by_time)
        about = receipts.get(who, {"name": id, "id": id})
        aliases = (about["id"],) if about["id"] != id else ()
        student = Student(id, about["name"] or id, aliases, f"{time[:10]}T{time[11:].replace('-', ':')}")
        empty = [Flag("attempts", "The last attempt has no files, so it was passed over.")] * (time != max(by_time))
        hand_ins.append(HandIn(student, by_time[time], katas, empty, len(with_files)))
    return Layout("Blackboard", hand_ins, strays)
