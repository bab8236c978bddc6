"""A CSV file whose cells can be replaced while every other byte stays as it is. The csv module would quote it anew."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gptkata.grader.modes.saved_text import encoding_of, read_bytes_within
from gptkata.grader.results import UsageProblem

MAX_BYTES = 20 * 1024 * 1024
DELIMITERS = ",;\t"
_BYTE_ORDERS = {codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}  # so that it is written back alike


@dataclass(eq=False)
class Row:
    number: int  # as a spreadsheet shows it
    start: int
    raw: list[str]  # the cells, with their quotes

    def __getitem__(self, column: int | None) -> str:
        cell = self.raw[column].strip() if column is not None and column < len(self.raw) else ""
        return (cell[1:-1].replace('""', '"') if _is_quoted(cell) else cell).strip()

    def __iter__(self) -> Iterator[str]:
        return (self[column] for column in range(len(self.raw)))


def _is_quoted(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] == '"'


@dataclass
class Sheet:
    text: str
    encoding: str
    delimiter: str = ","

    @classmethod
    def read(cls, path: Path) -> Sheet:
        raw = read_bytes_within(path, MAX_BYTES)
        if raw.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise UsageProblem(f"The roster {path} is a workbook or a zip. Export or save it as CSV.")
        if (encoding := encoding_of(raw)) is None:
            raise UsageProblem(f"The roster {path} is not a text file. Export or save it as CSV.")
        encoding = _BYTE_ORDERS.get(raw[:2], encoding)
        try:
            return cls(raw.decode(encoding), encoding)
        except UnicodeError:
            raise UsageProblem(f"The roster {path} is cut short or damaged. Export it again.") from None

    def rows(self) -> Iterator[Row]:
        """Those that are not blank."""
        mark = self.delimiter
        cells = re.compile(rf'((?: *"(?:[^"]++|"")*+")?[^{mark}\r\n]*+)({mark}|\r{{0,2}}\n|\r|\Z)')
        row = Row(1, int(self.text.startswith("\ufeff")), [])
        last = len(self.text.rstrip(f"{mark}\r\n "))  # Excel can save a million empty rows after the last
        for cell in cells.finditer(self.text, row.start):
            row.raw.append(cell[1])
            if cell[2] != mark:
                if any(row):
                    yield row
                if cell.end() >= last:
                    return
                row = Row(row.number + 1, cell.end(), [])

    def with_cells(self, column: int, values: dict[Row, str]) -> bytes:
        pieces, done = [], 0
        for row in sorted(values, key=lambda row: row.start):
            cells = row.raw + [""] * (column + 1 - len(row.raw))
            needs_quotes = _is_quoted(cells[column].strip()) or self.delimiter in values[row]
            cells[column] = f'"{values[row]}"' if needs_quotes else values[row]
            pieces += [self.text[done : row.start], self.delimiter.join(cells)]
            done = row.start + len(self.delimiter.join(row.raw))
        return "".join([*pieces, self.text[done:]]).encode(self.encoding)
