"""What one student handed in, not yet opened."""

from dataclasses import dataclass, field

from gptkata.grader.engine.kata import Kata
from gptkata.grader.modes.classroom.intake.choosing import Work, choose
from gptkata.grader.modes.classroom.intake.inventory import Part, take_inventory
from gptkata.grader.modes.classroom.intake.nodes import Node, Refused
from gptkata.grader.results.classroom import Flag, Student


@dataclass
class HandIn:
    student: Student
    parts: list[Part]
    katas: list[Kata]
    flags: list[Flag] = field(default_factory=list)  # what the layout alone tells
    attempts: int = 1

    def open(self) -> Work:
        """Reads the files anew and keeps nothing, so it may be called from any thread."""
        try:
            work = choose(take_inventory(self.parts), self.katas)
        except Refused as refusal:
            work = Work(None, [Flag(refusal.kind, str(refusal))])
        except Exception as error:  # whatever one student's files cause, the rest of the class is still graded
            work = Work(None, [Flag("fault", f"The grader failed while reading this submission: {error!r}.")])
        if self.attempts > 1:
            incomplete = any(kata.file not in work.sources for kata in self.katas)
            text = f"The last of {self.attempts} attempts was used."
            advice = " It is incomplete, and an earlier one may not be." if incomplete else ""
            work.flags.insert(0, Flag("attempts", text + advice, incomplete))
        work.flags[:0] = self.flags
        return work


@dataclass
class Layout:
    """One way to read a folder as a class."""

    name: str
    hand_ins: list[HandIn]
    strays: list[Node]
