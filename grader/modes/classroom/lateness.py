"""How late work is, and what that costs."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from gptkata.grader.results import UsageProblem
from gptkata.grader.results.classroom import Flag, Student, some_of


@dataclass(frozen=True)
class Lateness:
    days: int | None
    percent: float = 0
    flag: Flag | None = None


@dataclass
class LatePolicy:
    due: datetime | None = None
    grace_minutes: float = 0
    percent_per_day: float = 0
    max_percent: float = 100
    extensions: dict[str, datetime] = field(default_factory=dict)

    def _extension(self, student: Student) -> str | None:
        known_as = {name.casefold() for name in (student.id, *student.aliases, *student.roster_emails)}
        return next((name for name in self.extensions if name.casefold() in known_as), None)

    def _charge(self, days: int) -> float:
        return min(days * self.percent_per_day, self.max_percent)

    def require_time_zones(self) -> None:
        dates = {"late.due": self.due} | {f"late.extensions.{name}": due for name, due in self.extensions.items()}
        for key, due in dates.items():
            if due and not due.tzinfo:
                raise UsageProblem(
                    f"Gradescope's times have a time zone and `{key}` has none, so they can't be compared."
                    f" Give it your offset from UTC, as in {due:%Y-%m-%dT%H:%M:%S}-05:00."
                )

    def lateness(self, student: Student) -> Lateness:
        extension = self._extension(student)
        due = self.extensions[extension] if extension else self.due
        if due and student.submitted:
            submitted = datetime.fromisoformat(student.submitted)
            if submitted.tzinfo and not due.tzinfo:
                self.require_time_zones()
            # A time with no zone is the course's own. Whole minutes, since 23:59:30 meets a deadline of 23:59.
            submitted = submitted.replace(tzinfo=submitted.tzinfo or due.tzinfo, second=0, microsecond=0)
            if submitted - due <= timedelta(minutes=self.grace_minutes):
                return Lateness(0)
            days = math.ceil((submitted - due) / timedelta(days=1))
            return Lateness(days, self._charge(days), Flag("late", f"Handed in at {submitted:%Y-%m-%d %H:%M}.", False))
        if not student.marked_late:
            return Lateness(None)
        marked = "Marked late in the download, which does not say by how much."
        if extension:
            return Lateness(None, 0, Flag("late", f"{marked} There is an extension, so nothing was taken off."))
        if not self.percent_per_day:
            return Lateness(None, 0, Flag("late", marked, False))
        return Lateness(1, self._charge(1), Flag("late", f"{marked} It was counted as one day."))

    def gaps(self, students: list[Student], layout: str) -> list[Flag]:
        """Where the policy could not be applied."""
        used = set(map(self._extension, students))
        flags = [
            Flag("late", f"The extension for {name} matches nobody.") for name in self.extensions if name not in used
        ]
        timeless = [student.label for student in students if not student.submitted]
        if self.due and timeless and not layout.startswith("Canvas"):
            text = f"No time of handing in could be read for {some_of(timeless)}, so nothing was taken off."
            advice = " Moodle's times are in its grading worksheet, in English: give that as --roster."
            flags.append(Flag("late", text + advice * (layout == "Moodle")))
        return flags
