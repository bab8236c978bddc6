"""The assignment file: what is set, what it is worth, and what students are told."""

import difflib
import math
import re
import tomllib
from dataclasses import dataclass, field
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from gptkata.grader.engine.kata import Kata, core_track, find_kata
from gptkata.grader.engine.request import Limits
from gptkata.grader.modes.classroom.lateness import LatePolicy
from gptkata.grader.modes.saved_text import read_saved_text
from gptkata.grader.results import UsageProblem
lazy from gptkata.grader.engine.private import load_private

DEFAULT_FILE = Path("assignment.toml")
DEFAULT_POINTS = 10
FEEDBACK_LEVELS = ("full", "checks", "scores")
MAX_BYTES = 256 * 1024
_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.\-\[\],<>=!~* ]*")


@dataclass
class Assignment:
    title: str = "Write a GPT"
    points: dict[Kata, float] = field(default_factory=lambda: dict.fromkeys(core_track(), DEFAULT_POINTS))
    seed: int = 0
    partial_credit: float = 0.5
    feedback: str = "full"
    late: LatePolicy = field(default_factory=LatePolicy)
    limits: Limits = Limits(wall_seconds=60)
    private: Path | None = None
    packages: list[str] = field(default_factory=list)
    kit: str = ""
    path: Path | None = None

    @property
    def katas(self) -> list[Kata]:
        return list(self.points)

    @property
    def max_score(self) -> float:
        return round(sum(self.points.values()), 2)


class _Table:
    """Hands out a table's values, each checked. Errors name the key."""

    def __init__(self, values: dict[str, Any], prefix: str = "", keys: str | None = None) -> None:
        self.values, self.prefix = values, prefix
        for key in values if keys else ():
            if keys and key not in keys.split():
                close = difflib.get_close_matches(key.lower(), keys.split(), n=1)
                advice = f"Did you mean `{close[0]}`?" if close else f"The keys here are {', '.join(keys.split())}."
                raise UsageProblem(f"`{prefix}{key}` is not a setting. {advice}")

    def refuse(self, key: str, wanted: str) -> UsageProblem:
        return UsageProblem(f"`{self.prefix}{key}` must be {wanted}, not {self.values[key]!r}.")

    def of_type(self, key: str, kinds: tuple[type, ...], wanted: str, default: Any) -> Any:
        if key in self.values and type(self.values[key]) not in kinds:
            raise self.refuse(key, wanted)
        return self.values.get(key, default)

    def text(self, key: str, default: str = "") -> str:
        return str(self.of_type(key, (str,), "text in quotes", default))

    def number(self, key: str, default: float, least: float = 0, most: float = 1e6) -> float:
        wanted = f"a number from {least:g} to {most:,.0f}"
        value: float = self.of_type(key, (int, float), wanted, default)
        if math.isnan(value) or not least <= value <= most:
            raise self.refuse(key, wanted)
        return value

    def moment(self, key: str) -> datetime | None:
        value = self.of_type(key, (date, datetime), "a date or time with no quotes, as in 2027-02-01T23:59:00", None)
        return datetime.combine(value, time.max) if type(value) is date else value

    def table(self, key: str, keys: str | None = None) -> _Table:
        return _Table(
            self.of_type(key, (dict,), f"a table, headed [{self.prefix}{key}]", {}), f"{self.prefix}{key}.", keys
        )


_TOP_KEYS = "title seed partial_credit feedback private packages kit exercises late limits"


def _points(table: _Table) -> dict[Kata, float]:
    points: dict[Kata, float] = {}
    for name in table.values:
        if name in _TOP_KEYS.split():
            raise UsageProblem(f"`{name}` stands under [exercises]. Move it above the first heading.")
        try:
            kata = find_kata(name)
        except UsageProblem as problem:
            raise UsageProblem(f"`exercises.{name}`: {problem}") from None
        if kata in points:
            raise UsageProblem(f"`exercises.{name}` is {kata.id}, which is listed already.")
        points[kata] = table.number(name, 0)
    if not sum(points.values()):
        raise UsageProblem("[exercises] must list at least one exercise with points, as in `step3 = 10`.")
    return points


def _late_policy(table: _Table) -> LatePolicy:
    extensions = table.table("extensions")
    if table.values and "due" not in table.values:
        raise UsageProblem("[late] needs `due`, as in `due = 2027-02-01T23:59:00`.")
    return LatePolicy(
        table.moment("due"),
        table.number("grace_minutes", 0),
        table.number("percent_per_day", 0, most=100),
        table.number("max_percent", 100, most=100),
        {name: moment for name in extensions.values if (moment := extensions.moment(name))},
    )


def _parse(values: dict[str, Any], path: Path, private_is_at: Path | None) -> Assignment:
    top, usual = _Table(values, keys=_TOP_KEYS), Assignment()
    private = (private_is_at or path.parent / top.text("private")).resolve() if "private" in values else None
    if private:
        load_private(private)
    if top.text("feedback", usual.feedback) not in FEEDBACK_LEVELS:
        raise top.refuse("feedback", "one of " + ", ".join(map(repr, FEEDBACK_LEVELS)))
    packages = top.of_type("packages", (list,), 'a list, as in ["einops"]', [])
    if not all(isinstance(name, str) and _REQUIREMENT.fullmatch(name) for name in packages):
        raise top.refuse("packages", 'a list of package names, as in ["einops", "tqdm>=4"]')
    limits = top.table("limits", "cpu_seconds wall_seconds")
    cpu_seconds = limits.number("cpu_seconds", usual.limits.cpu_seconds, 1, 600)
    return Assignment(
        title=top.text("title", usual.title),
        points=_points(top.table("exercises")) if "exercises" in values else usual.points,
        seed=top.of_type("seed", (int,), "a whole number", usual.seed),
        partial_credit=top.number("partial_credit", usual.partial_credit, most=1),
        feedback=top.text("feedback", usual.feedback),
        late=_late_policy(top.table("late", "due grace_minutes percent_per_day max_percent extensions")),
        limits=Limits(cpu_seconds, 2 * cpu_seconds, limits.number("wall_seconds", 12 * cpu_seconds, 1, 7200)),
        private=private,
        packages=packages,
        kit=top.text("kit"),
        path=path,
    )


def read(path: Path | None, private_is_at: Path | None = None) -> Assignment:
    """The given file, or else assignment.toml in the current folder, or else the core track."""
    if path is None and not DEFAULT_FILE.is_file():
        return Assignment()
    path = path or DEFAULT_FILE
    text = read_saved_text(path, MAX_BYTES)
    try:
        return _parse(tomllib.loads(text), path, private_is_at)
    except (UsageProblem, tomllib.TOMLDecodeError, RecursionError) as problem:
        line = re.search(r"at line (\d+)", str(problem)) if isinstance(problem, tomllib.TOMLDecodeError) else None
        shown = "\n  " + text.split("\n")[int(line[1]) - 1].strip()[:200] if line else ""
        raise UsageProblem(f"{path}: {problem}{shown}") from None


def commented(katas: list[Kata], seed: int) -> str:
    template = Path(__file__).with_name("assignment.txt").read_text(encoding="utf-8")
    lines = [f"{f'{kata.id} = {DEFAULT_POINTS}':28}# {kata.about['summary']}" for kata in katas]
    return template.format(seed=seed, exercises="\n".join(lines))
