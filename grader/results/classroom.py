"""What grading a class produces."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gptkata.grader.results import CheckResult, Status, StepResult


@dataclass(frozen=True)
class Student:
    id: str  # the LMS id, or the folder's name; unique within a class
    name: str
    aliases: tuple[str, ...] = ()  # whatever else a roster may know them by: email, login, student number
    submitted: str = ""  # ISO 8601, with an offset only if the download has one; empty if it does not say
    marked_late: bool = False  # Canvas says that work is late, but not by how much
    roster_emails: tuple[str, ...] = ()  # an extension may name one; they play no part in finding the row

    @property
    def label(self) -> str:
        return self.id if self.id.startswith(self.name) else f"{self.name} ({self.id})"


@dataclass(frozen=True)
class Flag:
    """Something that the instructor should know about a submission, or about a file or row that belongs to nobody."""

    kind: str  # one word, for the CSV
    text: str  # a sentence that names the file and the cause, and mentions no other student
    needs_attention: bool = True  # False where a rule settled it beyond doubt


def some_of(names: Iterable[str], limit: int = 8) -> str:
    names = list(names)
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")


@dataclass
class ExerciseMark:
    id: str
    status: Status
    score: float
    max_score: float
    unmet: list[CheckResult]  # the checks that did not pass

    @property
    def mistakes(self) -> dict[str, str]:
        return {mistake: title for check in self.unmet for mistake, title in check.mistakes.items()}


@dataclass
class Mark:
    student: Student
    exercises: list[ExerciseMark]  # empty if the work could not be graded, which is not a zero
    flags: list[Flag]
    late_days: int | None = None  # None if it is not known
    late_percent: float = 0
    files: dict[str, str] = field(default_factory=dict)  # what was graded, and where in the download it was
    page: str = ""

    @property
    def attention(self) -> list[Flag]:
        """One for each kind."""
        texts: dict[str, list[str]] = {}
        for flag in (flag for flag in self.flags if flag.needs_attention):
            texts.setdefault(flag.kind, []).append(flag.text)
        return [Flag(kind, " ".join(sentences)) for kind, sentences in texts.items()]

    @property
    def earned(self) -> float:
        return round(sum(exercise.score for exercise in self.exercises), 2)

    @property
    def score(self) -> float | None:
        return round(self.earned * (1 - self.late_percent / 100), 2) if self.exercises else None


@dataclass
class Feedback:
    """All that one student may see, besides the scores in the mark."""

    mark: Mark
    notes: list[str]
    steps: list[StepResult]


@dataclass
class Lead:
    """Two pieces of work that are alike."""

    student: Student
    other: Student | None  # None stands for the kit's solutions
    exercises: dict[str, float]  # for each one that is alike, the share of code in common
    share: float  # of all the code that the student wrote


@dataclass
class Exercise:
    id: str
    title: str
    points: float
    checks: list[str]


@dataclass
class CommonMistake:
    exercise: str
    id: str
    title: str
    marks: list[Mark]  # of those who made it


@dataclass
class ClassResult:
    title: str
    layout: str
    seed: int
    kit_version: str
    exercises: list[Exercise]
    marks: list[Mark] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)  # those that are about no one student
    leads: list[Lead] = field(default_factory=list)

    @property
    def max_score(self) -> float:
        return round(sum(exercise.points for exercise in self.exercises), 2)

    @property
    def graded(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.exercises]

    @property
    def has_faults(self) -> bool:
        return any(flag.kind == "fault" for mark in self.marks for flag in mark.flags)

    def commonest_mistakes(self) -> list[CommonMistake]:
        found: dict[tuple[str, str], CommonMistake] = {}
        for mark in self.marks:
            for exercise in mark.exercises:
                for id, title in exercise.mistakes.items():
                    found.setdefault((exercise.id, id), CommonMistake(exercise.id, id, title, [])).marks.append(mark)
        return sorted(found.values(), key=lambda mistake: (-len(mistake.marks), mistake.exercise, mistake.id))

    @property
    def attention(self) -> list[tuple[Mark | None, Flag]]:
        """Those without a score come first."""
        marks = sorted(self.marks, key=lambda mark: bool(mark.exercises))
        found: list[tuple[Mark | None, Flag]] = [(mark, flag) for mark in marks for flag in mark.attention]
        return found + [(None, flag) for flag in self.flags if flag.needs_attention]
