"""Finding each student's row. A grade in the wrong row is worse than none, so a doubt leaves the student unmatched."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from gptkata.grader.modes.classroom.intake.lms import PARTICIPANT
from gptkata.grader.modes.classroom.roster.exports import GRADEBOOK, WORKSHEET, Export, folded
from gptkata.grader.modes.classroom.roster.sheet import Row
from gptkata.grader.results.classroom import Student


@dataclass
class Matches:
    rows: dict[Student, list[Row]] = field(default_factory=dict)  # several for a group, or for someone listed twice
    by_name: set[Student] = field(default_factory=set)
    groups: set[Student] = field(default_factory=set)
    doubts: dict[Student, str] = field(default_factory=dict)  # why a student who seems to have a row was given none


def _key(text: str) -> str:
    """Excel drops leading zeros, and may write 12 as 12.00."""
    text = re.sub(r"^(\d+)[.,]00?$", r"\1", unicodedata.normalize("NFKC", text).strip().casefold())
    return text.lstrip("0") or text if text.isdecimal() else text


def _name_keys(name: str) -> set[str]:
    """`Park, Mina`, `Mina Park` and Canvas's `parkmina` are the same name."""
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return {folded(first + last), folded(last + first)} - {""}


def _index(rows: list[Row], keys_of: Callable[[Row], Iterable[str]]) -> dict[str, list[Row]]:
    index = defaultdict(list)
    for row in rows:
        for key in filter(None, keys_of(row)):
            index[key].append(row)
    return dict(index)


def _is_participant(student: Student) -> bool:
    return PARTICIPANT.format(student.id) in student.aliases


class _Keys:
    """Looks students up by id and by alias."""

    def __init__(self, export: Export, students: list[Student]) -> None:
        self.export = export
        self.indexes = list(map(self._index_of, export.key_columns()))
        # A number may be one person's LMS id and another's student number, so the class's numbers get one column.
        numbers = [_key(student.id) for student in students if student.id.isdecimal() and not _is_participant(student)]
        fits = [sum(number in index for number in numbers) for index in self.indexes]
        self.numbered = self.indexes[fits.index(max(fits))] if any(fits) else {}

    def _index_of(self, column: int) -> dict[str, list[Row]]:
        return _index(self.export.rows, lambda row: [_key(self.export.key(row, column))])

    def _rows(self, key: str, indexes: list[dict[str, list[Row]]]) -> list[Row]:
        return next((index[_key(key)] for index in indexes if _key(key) in index), [])

    def by_id(self, student: Student) -> list[Row]:
        if _is_participant(student):  # that number means something in its assignment's worksheet alone
            return self._rows(student.id, self.indexes[:1] if self.export.kind == WORKSHEET else [])
        return self._rows(student.id, [self.numbered] if student.id.isdecimal() else self.indexes)

    def by_alias(self, student: Student) -> list[Row]:
        """An alias is never the LMS's own number, which comes first in every export but Moodle's gradebook."""
        indexes = self.indexes if self.export.kind == GRADEBOOK else self.indexes[1:]
        return next(filter(None, (self._rows(alias, indexes) for alias in student.aliases)), [])

    def rules_out(self, student: Student) -> bool:
        """The others were found by number, so a row of that name with another number is someone else's."""
        return bool(self.numbered) and student.id.isdecimal()


def match(export: Export, students: list[Student]) -> Matches:
    keys = _Keys(export, students)
    group_column = export.column("Group") if export.kind == WORKSHEET else None
    groups = _index(export.rows, lambda row: [folded(row[group_column])])
    names = _index(export.rows, lambda row: _name_keys(export.name(row)))
    namesakes = Counter(key for student in students for key in _name_keys(student.name))
    own_key = export.key_columns()[0]

    matches = Matches()
    claims: dict[Row, list[tuple[int, Student]]] = defaultdict(list)
    for student in students:
        by_id, by_alias = keys.by_id(student), keys.by_alias(student)
        by_name = list(dict.fromkeys(row for key in sorted(_name_keys(student.name)) for row in names.get(key, [])))
        if _is_participant(student) and folded(student.name) in groups:  # then the number is the group's
            weakness, rows = 0, groups[folded(student.name)]
            matches.groups.add(student)
        elif by_id and by_alias and not set(by_id) & set(by_alias):
            matches.doubts[student] = "has an id and an email or login that point to different rows"
            continue
        elif by_name and (by_key := by_id or by_alias) and not set(by_key) & set(by_name):
            matches.doubts[student] = (
                f"has the id or email in row {by_key[0].number}, but the name in row {by_name[0].number}"
            )
            continue
        else:
            weakness, rows = (0, by_id) if by_id else (1, by_alias) if by_alias else (2, by_name)
        if len(rows) > 1 and student not in matches.groups and len({row[own_key] or row for row in rows}) > 1:
            matches.doubts[student] = "fits more than one row"
        elif weakness == 2 and rows and any(namesakes[key] > 1 for key in _name_keys(student.name)):
            matches.doubts[student] = "could be found only by name, and another submission has that name"
        elif weakness == 2 and rows and keys.rules_out(student):
            matches.doubts[student] = f"has the name in row {rows[0].number}, but another id"
        else:
            for row in rows:
                claims[row].append((weakness, student))

    for row, claimants in claims.items():
        strongest = min(weakness for weakness, _ in claimants)
        winners = [student for weakness, student in claimants if weakness == strongest]
        for _, student in claimants:
            if winners == [student]:
                matches.rows.setdefault(student, []).append(row)
                matches.by_name.update([student] if strongest == 2 else [])
            else:
                matches.doubts[student] = f"fits row {row.number}, but so does another submission"
    return matches
