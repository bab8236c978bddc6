"""Gradescope's export: a folder for each submission, and one YAML file that says whose they are."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

lazy import yaml

from gptkata.grader.engine.kata import Kata
from gptkata.grader.modes.classroom.intake.archives import Unpacker
from gptkata.grader.modes.classroom.intake.hand_in import HandIn, Layout
from gptkata.grader.modes.classroom.intake.inventory import Part
from gptkata.grader.modes.classroom.intake.nodes import Node, Unusable
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.classroom import Flag, Student

METADATA = "submission_metadata.yml"
_FOLDER = re.compile(r"submission_\d+")
_BULKY = (":results", ":history")


def gradescope(nodes: list[Node], katas: list[Kata]) -> Layout:
    folders = {node.name: node for node in nodes if _FOLDER.fullmatch(node.name)}
    metadata = next((node for node in nodes if node.name == METADATA), None)
    if not (metadata and folders):
        return Layout("Gradescope", [], nodes)
    entries = _read_metadata(metadata)
    by_student = defaultdict(list)
    for name in sorted({*folders, *entries}, key=lambda name: (len(name), name)):
        parts = [Part(folders[name])] if name in folders else []
        students = list(_submitters(name, entries.get(name)))
        for student in students:
            group = [Flag("group", f"{name} was handed in by a group of {len(students)}.", False)] * (len(students) > 1)
            # Students type in their own numbers, so two people may have the same one.
            by_student[student.id, student.aliases[:1] or student.name].append(HandIn(student, parts, katas, group))
        if not students:
            unknown = Flag("unmatched", f"{METADATA} does not say whose {name} is.")
            by_student[name, name].append(HandIn(Student(name, name), parts, katas, [unknown]))
    hand_ins = []
    for attempts in by_student.values():
        hand_ins.append(max(reversed(attempts), key=_moment))
        hand_ins[-1].attempts = len(attempts)
    return Layout("Gradescope", hand_ins, [node for node in nodes if node is not metadata and node.name not in folders])


def _moment(hand_in: HandIn) -> float:
    return datetime.fromisoformat(hand_in.student.submitted).timestamp() if hand_in.student.submitted else 0


def _submitters(folder: str, entry: Any) -> Iterator[Student]:
    people = entry.get(":submitters") if isinstance(entry, dict) else None
    for person in people if isinstance(people, list) else []:
        if isinstance(person, dict):
            name, sid, email = (str(person.get(key) or "").strip() for key in (":name", ":sid", ":email"))
            id = sid or email or folder
            yield Student(id, name or id, (email,) if email else (), _time(entry.get(":created_at")))


def _time(value: Any) -> str:
    """Ruby writes `2026-03-01 17:05:00.000000000 -08:00`, or an object that holds such a time."""
    text = str(value.get("utc") if isinstance(value, dict) else value)
    try:
        return datetime.fromisoformat(re.sub(r" (?=Z$|[-+][\d:]+$)", "", text.replace(" UTC", "Z"))).isoformat()
    except ValueError:
        return ""


def _read_metadata(node: Node) -> dict[str, Any]:
    """Read as a stream of events, since it holds every result of every attempt, which would not fit in memory.

    Values stay text, so a student number keeps its leading zeros, and Ruby's tags do no harm.
    """
    anchors: dict[str, Any] = {}

    def value_of(event: Any, keep: bool) -> Any:
        value: Any
        if isinstance(event, yaml.AliasEvent):
            return anchors.get(event.anchor or "")
        if isinstance(event, yaml.ScalarEvent):
            value = "" if not event.style and event.value in ("~", "null") else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [value_of(item, keep) for item in until_end()]
        else:
            value = {}
            for start in until_end():
                key = str(value_of(start, keep))
                value[key] = value_of(next(events), keep and key not in _BULKY)
        if event.anchor:
            anchors[event.anchor] = value
        return value if keep else None

    def until_end() -> Iterator[Any]:
        while not isinstance(event := next(events), yaml.CollectionEndEvent):
            yield event

    try:
        with Unpacker() as unpacker:
            unpacker.allow_for(node)
            events = yaml.parse(unpacker.file(node), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
            start = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
            entries = value_of(start, True) if start else {}
    except (yaml.YAMLError, Unusable, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise UsageProblem(f"{METADATA} can't be read ({cause}). Export the submissions again.") from None
    return (
        {name: entry for name, entry in entries.items() if _FOLDER.fullmatch(name)} if isinstance(entries, dict) else {}
    )
