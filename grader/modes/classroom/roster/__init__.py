"""Filling in the instructor's own Canvas or Moodle export, for upload."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, product
from pathlib import Path

from gptkata.grader.modes.classroom.roster.exports import CANVAS, NO_GRADE, WORKSHEET, Export, read_export
from gptkata.grader.modes.classroom.roster.matching import Matches, match
from gptkata.grader.modes.classroom.roster.sheet import Row
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.classroom import Flag, Student, some_of

_NOT_TO_BE_GRADED = ("ex", "excused", "n/a")
_NUMBER = re.compile(r"(?P<whole>[0-9][0-9,.' \xa0\u202f]{0,15}?)(?:(?P<mark>[.,])(?P<fraction>[0-9]{1,20}))?")
# Only with the month in words or the year first: 03/04/26 could be either of two days.
_DAYS = ("%A %d %B %Y", "%A %B %d %Y", "%d %B %Y", "%B %d %Y", "%Y-%m-%d")
_CLOCKS = ("%I:%M %p", "%H:%M", "%H:%M:%S")


def _number(cell: str) -> float | None:
    """As Canvas reads it: the last dot or comma is the decimal mark."""
    found = _NUMBER.fullmatch(cell)
    return float(re.sub(r"\D", "", found["whole"]) + "." + (found["fraction"] or "0")) if found else None


def _time(cell: str) -> str:
    for day, clock in product(_DAYS, _CLOCKS):
        with suppress(ValueError):
            return datetime.strptime(cell.replace(",", " "), f"{day} {clock}").isoformat()
    return ""


@dataclass
class Roster:
    export: Export
    grade_column: int
    maximum: float | None = None  # None if the export does not say

    @classmethod
    def read(cls, path: Path, title: str, column: str | None = None) -> Roster:
        """`title` is the assignment's, and `column` the heading that the user asked for."""
        export = read_export(path)
        roster = cls(export, export.grade_column(title, column))
        if (cell := roster._stated_maximum()) not in NO_GRADE:
            roster.maximum = _number(cell)
            if roster.maximum is None or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
                raise UsageProblem(f"{path} says that {roster.heading} is out of {cell!r}. Make that a plain number.")
        return roster

    @property
    def kind(self) -> str:
        return self.export.kind

    @property
    def heading(self) -> str:
        return self.export.headings[self.grade_column]

    def _stated_maximum(self) -> str:
        export = self.export
        if export.kind != WORKSHEET:
            return export.points_possible[self.grade_column] if export.points_possible else ""
        column = export.column("Maximum Grade") or self.grade_column + 1  # where it is in every language
        cells = [row[column] for row in export.rows if row[column]]
        return cells[0] if cells and (export.column("Maximum Grade") or _number(cells[0])) else ""

    def complete(self, students: list[Student]) -> list[Student]:
        """The same students, with the roster's names and emails, and the times that a worksheet gives."""
        matches = match(self.export, students)
        if not (matches.rows or matches.doubts):
            who = some_of((student.label for student in students), 3)
            raise UsageProblem(
                f"{self.export.path} has no row for anyone who handed in: {who}. Is it this class's export?"
            )
        keys = self.export.key_columns()
        time_column = self.export.column("Last modified (submission)")
        completed = []
        for student in students:
            if rows := matches.rows.get(student):
                name = student.name if student in matches.groups else self.export.name(rows[0]) or student.name
                emails = tuple(row[column] for row in rows for column in keys if "@" in row[column])
                submitted = student.submitted or _time(rows[0][time_column])
                student = replace(student, name=name, submitted=submitted, roster_emails=emails)
            completed.append(student)
        return completed

    def filled(self, scores: list[tuple[Student, float | None]], out_of: float) -> tuple[bytes, list[Flag]]:
        """The export with only its grade cells changed. A score of None leaves the cell alone."""
        matches = match(self.export, [student for student, _ in scores])
        scale = self.maximum / out_of if self.maximum and out_of else 1
        mark = self._decimal_mark()
        written = {
            student: f"{score * scale:.2f}".rstrip("0").rstrip(".").replace(".", mark)
            for student, score in scores
            if score is not None
        }
        flags, grades = [], {}
        for student, grade in written.items():
            for row in matches.rows.get(student, []):
                old, who = row[self.grade_column], self._describe(row)
                if old.lower() in _NOT_TO_BE_GRADED:
                    flags.append(Flag("excused", f"{who} is marked {old}, which was kept in place of {grade}."))
                elif _number(old) != _number(grade):
                    grades[row] = grade
                    if old not in NO_GRADE:
                        flags.append(Flag("changed", f"{who} had the grade {old}, and now has {grade}."))
                    if row[self.export.column("Grade can be changed")] == "No":
                        flags.append(Flag("locked", f"{who} has a locked grade, so Moodle will skip it."))
        if self.kind != CANVAS and any("," in grade for grade in grades.values()):
            text = "The grades have decimal commas, like the roster. Upload it in a Moodle language that has them."
            in_english = self.export.column("Grade", "Email address") is not None
            flags.insert(0, Flag("decimals", text, in_english))
        flags = [
            *self._about_the_maximum(out_of),
            *self._unmatched([student for student, _ in scores], matches, written),
            *flags,
        ]
        return self.export.sheet.with_cells(self.grade_column, grades), flags

    def _decimal_mark(self) -> str:
        """That of the first fraction in the export, looking first at the grades' own column."""
        export = self.export
        rows = [export.points_possible, *export.rows] if export.points_possible else export.rows
        own = [self._stated_maximum(), *(row[self.grade_column] for row in rows)]
        for cell in chain(own, *rows):
            if found := re.fullmatch(r"\d+([.,])\d\d?", cell):
                return found[1]
        return "."

    def _about_the_maximum(self, out_of: float) -> list[Flag]:
        if not self.maximum:
            text = f"The roster gives no maximum for {self.heading}. Check that it is out of {out_of:g}."
            return [Flag("maximum", text)]
        if abs(self.maximum - out_of) < 0.005:
            return []
        text = f"{self.heading} is out of {self.maximum:g} and the scores are out of {out_of:g}, so they were scaled."
        return [Flag("scaled", text)]

    def _unmatched(self, students: list[Student], matches: Matches, grades: dict[Student, str]) -> list[Flag]:
        flags = []
        for student in students:
            if student not in matches.rows:
                who = student.name if student.name == student.id else f"{student.name} ({student.id})"
                why = matches.doubts.get(student, "has no row in the roster")
                advice = f" Enter the grade {grades[student]} by hand." if student in grades else ""
                flags.append(Flag("unmatched", f"{who} {why}.{advice}"))
        taken = {row for rows in matches.rows.values() for row in rows}
        for row in self.export.rows:
            if row not in taken:
                expected = row[self.grade_column].lower() in _NOT_TO_BE_GRADED or row[0] == "Student, Test"
                text = f"{self._describe(row)} has no submission that matches. The cell was left as it was."
                flags.append(Flag("absent", text, not expected))
        if matches.by_name:
            text = f"{len(matches.by_name)} of {len(students)} students were found by a name that nobody else has."
            flags.append(Flag("matched", text, False))
        return flags

    def _describe(self, row: Row) -> str:
        return f"{self.export.name(row) or row[self.export.key_columns()[0]]} (row {row.number})"
