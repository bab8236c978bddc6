"""What grading a class produces."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Student:
    id: str  # the LMS id, or the folder's name; unique within a class
    name: str
    aliases: tuple[str, ...] = ()  # whatever else a roster may know them by: email, login, student number
    submitted: str = ""  # ISO 8601, with an offset only if the download has one; empty if it does not say
    marked_late: bool = False  # Canvas says that work is late, but not by how much


@dataclass(frozen=True)
class Flag:
    """Something that the instructor should know about a submission, or about a file or row that belongs to nobody."""

    kind: str  # one word, for the CSV
    text: str  # a sentence that names the file and the cause, and mentions no other student
    needs_attention: bool = True  # False where a rule settled it beyond doubt
