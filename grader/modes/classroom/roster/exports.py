"""What the rows and columns of a Canvas or Moodle export mean."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gptkata.grader.modes.classroom.roster.sheet import DELIMITERS, Row, Sheet
from gptkata.grader.results import UsageProblem

CANVAS, WORKSHEET, GRADEBOOK = "Canvas", "Moodle worksheet", "Moodle gradebook"
MAX_ROWS_ABOVE_HEADINGS = 20
_KEYS = ("ID", "SIS User ID", "SIS Login ID", "Integration ID", "ID number", "User ID", "Username", "Email address")
_ABOUT_THE_STUDENT = (
    *("Student", "Full name", "First name", "Last name", "Surname", "Email", "Section", "Root Account", "Notes"),
    *("Institution", "Department", "Group", "Groups", "Suspended", "Last downloaded from this course", *_KEYS),
)
_NOT_FOR_POINTS = re.compile(
    r"(current|final|override) (score|points|grade|status)| total( \(\w+\))?$|\((percentage|letter|feedback)\)$", re.I
)
_HEADING_TRIMMINGS = re.compile(r"^Assignment:|\((\d+|Real)\)$", re.IGNORECASE)
_PARTICIPANT = re.compile(r"([^\d@]+)(\d+)")


def folded(text: str) -> str:
    """For comparing names and headings: without case, accents, spaces or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if letter.isalnum() or unicodedata.category(letter) == "Mc")


@dataclass
class Export:
    path: Path
    kind: str
    sheet: Sheet
    headings: Row
    rows: list[Row]  # the students'
    points_possible: Row | None = None

    def __post_init__(self) -> None:
        self._columns = {folded(heading): column for column, heading in reversed(list(enumerate(self.headings)))}

    def column(self, *headings: str) -> int | None:
        """The first of these that there is."""
        return next((self._columns[key] for key in map(folded, headings) if key in self._columns), None)

    def key_columns(self) -> list[int]:
        """Those that identify a student, the LMS's own id first. Emails are found under any heading."""
        named = (self.column(heading) for heading in _KEYS)
        emails = (n for n in range(len(self.headings.raw)) if all(_is_email(row[n]) for row in self.rows[:5]))
        first = [self.column("Identifier") or 0] if self.kind == WORKSHEET else []
        return list(dict.fromkeys(column for column in (*first, *named, *emails) if column is not None))

    def key(self, row: Row, column: int) -> str:
        is_participant = self.kind == WORKSHEET and column == (self.column("Identifier") or 0)
        return match[2] if is_participant and (match := _PARTICIPANT.fullmatch(row[column])) else row[column]

    def name(self, row: Row) -> str:
        """Under headings in another language, Moodle's names are told by their place."""
        if (whole := self.column("Student", "Full name")) is not None:
            return row[whole]
        first, last = self.column("First name"), self.column("Last name", "Surname")
        if first is not None:
            return f"{row[first]} {row[last]}".strip()
        if self.kind == WORKSHEET:
            return "" if self.column("Identifier") is not None else row[1]
        return "" if {0, 1} & set(self.key_columns()) else f"{row[0]} {row[1]}"

    def grade_column(self, title: str, asked: str | None) -> int:
        if self.kind == WORKSHEET and (grade := self.column("Grade")) is not None:
            if self.column("Scale") is not None:
                raise UsageProblem(
                    f"{self.path} is graded on a scale. Set the grade type to Point, and export it again."
                )
            candidates = [grade]
        else:
            about = {*self.key_columns(), *map(self.column, _ABOUT_THE_STUDENT)}
            candidates = [
                column
                for column, heading in enumerate(self.headings)
                if heading and column not in about and not _NOT_FOR_POINTS.search(heading)
                if not (self.points_possible and self.points_possible[column] == "(read only)")
            ]
        if not candidates:
            raise UsageProblem(f"{self.path} has no assignment column. Create the assignment, and export it again.")
        wanted = asked or title
        found = (
            [n for n in candidates if self.headings[n] == wanted]
            or [n for n in candidates if _HEADING_TRIMMINGS.sub("", self.headings[n]).strip() == wanted]
            or [n for n in candidates if folded(wanted) in _spellings(self.headings[n])]
        )
        if len(found) == 1 or (len(candidates) == 1 and not asked):
            return (found or candidates)[0]
        how_many = "several assignment columns" if found else "no assignment column"
        choices = "".join(f"\n  {self.headings[n]}" for n in found or candidates)
        raise UsageProblem(f"{self.path} has {how_many} called {wanted!r}. Name one of these with --column:{choices}")


def _spellings(heading: str) -> set[str]:
    return {folded(heading), folded(_HEADING_TRIMMINGS.sub("", heading))} - {""}


def _is_email(cell: str) -> bool:
    return "@" in cell and " " not in cell


def _kind_by_headings(row: Row) -> str | None:
    headings = set(map(folded, row))
    if "id" in headings and {"student", "lastname"} & headings:
        return CANVAS
    if {"identifier", "grade"} <= headings:
        return WORKSHEET
    return GRADEBOOK if {"emailaddress", "idnumber", "username"} & headings and len(row.raw) > 1 else None


def _kind_by_content(rows: list[Row]) -> str | None:
    """Moodle writes its headings, and the word `Participant`, in the site's language."""
    if len(rows) < 2 or len(rows[0].raw) < 4 or any(map(_is_email, rows[0])):
        return None
    words = {match and match[1] for row in rows[1:] for match in [_PARTICIPANT.fullmatch(row[0])]}
    if len(words) == 1 and None not in words:
        return WORKSHEET
    return GRADEBOOK if all(any(map(_is_email, row)) for row in rows[1:]) else None


def _recognise(path: Path, sheet: Sheet) -> tuple[str, int]:
    """Sets the sheet's delimiter. Returns its kind, and how many rows lie above the headings."""
    tops = {}
    for sheet.delimiter in DELIMITERS:
        tops[sheet.delimiter] = list(islice(sheet.rows(), MAX_ROWS_ABOVE_HEADINGS))
        for above, row in enumerate(tops[sheet.delimiter]):
            if kind := _kind_by_headings(row):
                return kind, above
    sheet.delimiter = max(tops, key=lambda delimiter: sum(len(row.raw) for row in tops[delimiter][:1]))
    if kind := _kind_by_content(tops[sheet.delimiter]):
        return kind, 0
    raise UsageProblem(
        f"{path} is not a Canvas or Moodle export. Separated by commas, semicolons or tabs, it needs the columns "
        "Student and ID (Canvas), Identifier and Grade (a Moodle worksheet), or Email address (a Moodle gradebook)."
    )


def read_export(path: Path) -> Export:
    sheet = Sheet.read(path)
    kind, above = _recognise(path, sheet)
    headings, *rows = islice(sheet.rows(), above, None)
    for row in rows:
        if any(islice(row, len(headings.raw), None)):
            raise UsageProblem(f"Row {row.number} of {path} has more cells than there are headings. Export it again.")
    export = Export(path, kind, sheet, headings, rows)
    export.points_possible = next((row for row in rows if "pointspossible" in folded(row[0] + row[1])), None)
    keys = export.key_columns()
    people = (row for row in rows if export.name(row) or any(row[column] for column in keys))
    export.rows = [row for row in people if row is not export.points_possible]
    if not export.rows:
        raise UsageProblem(f"{path} lists no students.")
    return export
