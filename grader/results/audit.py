"""What an audit of someone's own GPT produces."""

from dataclasses import dataclass, field
from typing import Any, Literal

from gptkata.grader.results import Picture


@dataclass
class Place:
    file: str
    line: int  # in a notebook, within the cell
    code: str
    cell: int | None = None  # counting every cell, from 1

    def __str__(self) -> str:
        return f"{self.file}, {f'cell {self.cell}, ' if self.cell else ''}line {self.line}"


@dataclass
class Fault:
    """Something that is wrong in any GPT."""

    id: str
    title: str
    why: str
    hint: str
    step: str  # the kata whose catalogue has it; empty for one that only the audit knows
    seen: str  # what was measured
    module: str = ""
    place: Place | None = None
    crash: str = ""


@dataclass
class Note:
    """A design choice."""

    id: str
    text: str


@dataclass
class AuditCheck:
    id: str
    name: str
    status: Literal["pass", "fail", "unchecked"]
    measured: str = ""
    reason: str = ""  # why it could not be checked, or for a failure with no fault of its own, what it follows from
    faults: list[Fault] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)


@dataclass
class Audit:
    file: str
    seed: int
    problem: str = ""  # why no model could be built
    model: str = ""  # its class
    built_as: str = ""
    choices: list[str] = field(default_factory=list)  # what was shrunk, guessed or passed over
    checks: list[AuditCheck] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    parameters: dict[str, int] = field(default_factory=dict)  # by part, at the sizes that were audited
    tied: bool | None = None

    @property
    def faults(self) -> list[Fault]:
        return [fault for check in self.checks for fault in check.faults]

    @property
    def unchecked(self) -> list[AuditCheck]:
        return [check for check in self.checks if check.status == "unchecked"]

    @property
    def status(self) -> Literal["pass", "fail", "error"]:
        return "error" if self.problem else "fail" if self.faults else "pass"

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Audit:
        """The inverse of `dataclasses.asdict`."""

        def check(fields: dict[str, Any]) -> AuditCheck:
            faults = [Fault(**each | {"place": each["place"] and Place(**each["place"])}) for each in fields["faults"]]
            nested: dict[str, Any] = {"faults": faults, "pictures": [Picture(**each) for each in fields["pictures"]]}
            return AuditCheck(**fields | nested)

        notes = [Note(**each) for each in data["notes"]]
        nested: dict[str, Any] = {"checks": list(map(check, data["checks"])), "notes": notes}
        return cls(**data | nested)
