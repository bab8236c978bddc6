"""Where a learner stands."""

from dataclasses import dataclass, field


@dataclass
class Standing:
    id: str
    title: str
    summary: str
    minutes: int
    status: str  # a step's status, or `stale` if the file has changed since it was checked
    attempts: int = 0
    hints: int = 0
    saw_solution: bool = False
    group: str = ""
    difficulty: str = ""
    in_workspace: bool = True


@dataclass
class RecurringMistake:
    id: str
    title: str
    times: int  # how many different versions of a file had it
    steps: list[str] = field(default_factory=list)


@dataclass
class Hint:
    topic: str
    texts: list[str]  # those given so far, ending with the new one
    levels: int
    is_remembered: bool  # so that asking again gives the next level
