"""Works out where a learner stands from their files as they are now and the record of their checks."""

from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any

from gptkata.grader.engine.kata import Kata
from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.practice import follow_ups
from gptkata.grader.modes.practice.history import Event, History
from gptkata.grader.results.progress import RecurringMistake, Standing


class Progress:
    def __init__(self, folder: Path) -> None:
        self.folder, self.history = folder, History(folder)
        self.katas = follow_ups.katas_in(folder)

    @cached_property
    def checks(self) -> list[Event]:
        return self.history.events("check")

    @cached_property
    def _by_content(self) -> dict[tuple[str, str], dict[str, Any]]:
        return {(event.kata, event.details["digest"]): event.details for event in self.checks}

    def last_check(self, kata: Kata) -> dict[str, Any]:
        return next((event.details for event in reversed(self.checks) if event.kata == kata.id), {})

    def status(self, kata: Kata) -> str:
        """A verdict belongs to the content that earned it, so undoing an edit brings it back."""
        path = self.folder / kata.file
        if not path.is_file() or path.read_bytes() == kata.stub.read_bytes():
            return "todo"
        digest = Submission.read(self.folder, [kata], other_steps=False).digest(kata)
        status: str = self._by_content.get((kata.id, digest), {}).get("status", "stale")
        return status

    def current(self) -> Kata | None:
        """The step last checked on its own if it is unfinished, or else the next one that is."""
        chosen = next((event.kata for event in reversed(self.checks) if event.details["alone"]), None)
        start = next((place for place, kata in enumerate(self.katas) if kata.id == chosen), 0)
        return next((kata for kata in self.katas[start:] + self.katas[:start] if self.status(kata) != "pass"), None)

    def standings(self, katas: list[Kata] | None = None) -> list[Standing]:
        """By default, in the workspace's own katas."""
        attempts = Counter(event.kata for event in self.checks if event.details["status"] != "todo")
        hints = Counter(event.kata for event in self.history.events("hint"))
        solutions = {event.kata for event in self.history.events("solution")}
        return [
            Standing(
                kata.id,
                kata.title,
                kata.about["summary"],
                kata.about["minutes"],
                self.status(kata) if kata in self.katas else "todo",
                attempts[kata.id],
                hints[kata.id],
                kata.id in solutions,
                kata.about["group"],
                kata.about["difficulty"],
                kata in self.katas,
            )
            for kata in katas or self.katas
        ]

    def mistakes(self) -> list[RecurringMistake]:
        """Checking the same content twice counts once."""
        found: dict[str, RecurringMistake] = {}
        for (kata, _), details in self._by_content.items():
            for name, title in details["mistakes"].items():
                entry = found.setdefault(name, RecurringMistake(name, title, 0))
                entry.times += 1
                entry.steps = sorted({*entry.steps, kata})
        return sorted(found.values(), key=lambda entry: -entry.times)
