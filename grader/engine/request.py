"""What a mode asks the engine to grade."""

import json
import os
from dataclasses import asdict, dataclass, field
from typing import Any

from gptkata.grader.engine.submission import Submission


def fresh_seed() -> int:
    return int.from_bytes(os.urandom(4)) % 1_000_000


@dataclass(frozen=True)
class Limits:
    """Time limits hold for each call. They count CPU time first, so that a busy machine fails nobody."""

    cpu_seconds: float = 5
    import_cpu_seconds: float = 10  # libraries that a file imports can be slow to load
    wall_seconds: float = 20
    data_bytes: int | None = None  # for a machine with less memory than a worker's usual limit


@dataclass
class AuditOrder:
    """To audit one of the submission's files, which follows no stub."""

    file: str
    imports: dict[str, dict[str, str]] = field(default_factory=dict)  # for each file, the file behind a module's name
    cells: list[list[int]] = field(default_factory=list)  # for a notebook, each code cell's first line and its number
    model: str = ""
    build: str = ""
    forbidden: list[str] = field(default_factory=list)
    takes_flags: bool = True  # whether a message may suggest --model or --build


@dataclass
class Request:
    steps: list[str]
    submission: Submission
    seed: int = field(default_factory=fresh_seed)
    limits: Limits = Limits()
    replay: bool = False  # also return each failing scenario, for the debugger
    audit: AuditOrder | None = None  # in place of steps

    def to_dict(self) -> dict[str, Any]:
        data = asdict(self)
        data["submission"]["files"] = {name: source.decode("latin-1") for name, source in self.submission.files.items()}
        return data

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Request:
        files = {name: text.encode("latin-1") for name, text in data["submission"]["files"].items()}
        submission = Submission(files, data["submission"]["problems"])
        audit = data["audit"] and AuditOrder(**data["audit"])
        return cls(data["steps"], submission, data["seed"], Limits(**data["limits"]), data["replay"], audit)


def as_line(message: dict[str, Any]) -> bytes:
    """Commands and hosts talk in lines of JSON."""
    return json.dumps(message).encode() + b"\n"
