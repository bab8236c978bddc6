"""A one-bug drill: a step's solution with one of the learner's past mistakes in it, in a folder of its own."""

import itertools
from collections.abc import Callable
from pathlib import Path
lazy import difflib

from gptkata.grader.engine.catalogue import apply_edits, mistakes_of
from gptkata.grader.engine.kata import Kata, all_katas
from gptkata.grader.engine.request import Request
from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.practice import workspace
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.modes.practice.history import History
from gptkata.grader.results import StepResult, UsageProblem

EVENT = "drill"


def home_of(mistake: str) -> Kata | None:
    """The kata whose solution the mistake is an edit to. A common slip may have been made in another."""
    return next((kata for kata in all_katas() if mistake in mistakes_of(kata)), None)


class Drill:
    """Opens the drill on a mistake: the unfinished one if there is one, with the learner's edits, or a fresh one."""

    def __init__(self, practice: Path, mistake: str, clock: Callable[[], float]) -> None:
        kata = home_of(mistake)
        if kata is None:
            raise UsageProblem(f"The catalogue has no mistake called {mistake!r}.")
        self.kata, self.mistake = kata, mistakes_of(kata)[mistake]
        self._history, self._clock = History(practice), clock
        self._planted = apply_edits(kata.solution.read_text(encoding="utf-8"), self.mistake.edits).encode()

        # Under the state folder, neither `watch` nor pytest takes a drill for practice work.
        drills = practice / workspace.STATE_FOLDER / "drills"
        past = [event.details for event in self._history.events(EVENT) if event.details["mistake"] == mistake]
        is_unfinished = bool(past) and past[-1]["what"] in ("opened", "helped")
        self.was_helped = is_unfinished and past[-1]["what"] == "helped"
        self.folder = drills / past[-1]["folder"] if is_unfinished else _new_folder(drills)
        self.path = self.folder / kata.file
        self.restore_if_missing()
        if not is_unfinished:
            self._note("opened")

    def _note(self, what: str) -> None:
        details = {"mistake": self.mistake.id, "what": what, "folder": self.folder.name, "at": self._clock()}
        self._history.add(EVENT, {self.kata.id: details})

    def _note_help(self) -> None:
        if not self.was_helped:
            self.was_helped = True
            self._note("helped")

    def restore_if_missing(self) -> bool:
        self.folder.mkdir(parents=True, exist_ok=True)
        return workspace.write_new(self.path, self._planted)

    def check(self, grade: Grade) -> StepResult:
        """Any fix that passes the step finishes the drill. Checking the untouched file, for its symptom, is free."""
        submission = Submission.read(self.folder, [self.kata])
        step = grade(Request([self.kata.id], submission)).steps[0]
        if step.status == "pass":
            self._note("fixed-with-help" if self.was_helped else "fixed")
        elif step.status == "fail" and submission.files.get(self.kata.file) != self._planted:
            self._note_help()
        return step

    def hint(self) -> str:
        self._note_help()
        return self.mistake.hint

    def give_up(self) -> list[str]:
        """The lines to take out and to put in."""
        self._note("given-up")
        solution = self.kata.solution.read_text(encoding="utf-8")
        lines = difflib.ndiff(self._planted.decode().splitlines(), solution.splitlines())
        return [line for line in lines if line[0] in "+-"]


def _new_folder(drills: Path) -> Path:
    """Numbered, because the mistake's name would give it away."""
    names = (drills / str(number) for number in itertools.count(1))
    return next(folder for folder in names if not folder.exists())
