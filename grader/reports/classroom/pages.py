"""The class page, and each student's own."""

import base64
import hashlib
import statistics
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from gptkata.grader.reports import html
from gptkata.grader.reports.classroom.tables import KIT, points
from gptkata.grader.results.classroom import ClassResult, Exercise, Feedback

_BINS = 10


@dataclass
class _Rates:
    exercise: Exercise
    passed: int
    checks: dict[str, tuple[int, int]]  # how many passed it, and how many never reached it


def _rates(result: ClassResult, place: int) -> _Rates:
    exercise, marks = result.exercises[place], [mark.exercises[place] for mark in result.graded]
    passed, unreached = Counter[str](), Counter[str]()
    for mark in marks:
        unmet = {check.name: check.status for check in mark.unmet}
        for name in exercise.checks:
            status = unmet.get(name, "pass")
            passed[name] += status == "pass"
            unreached[name] += status in ("skip", "todo")
    checks = {name: (passed[name], unreached[name]) for name in exercise.checks}
    return _Rates(exercise, sum(mark.status == "pass" for mark in marks), checks)


def _histogram(scores: list[float], most: float) -> list[tuple[str, int]]:
    counts = Counter(min(int(round(_BINS * score / most, 6)), _BINS - 1) for score in scores)
    edges = [points(most * edge / _BINS) for edge in range(_BINS + 1)]
    return [(f"{edges[bin]}–{edges[bin + 1]}", counts[bin]) for bin in range(_BINS)]


def class_page(result: ClassResult) -> str:
    script = (Path(html.__file__).with_name("templates") / "sortable.js").read_text(encoding="utf-8")
    scores = [mark.score for mark in result.marks if mark.score is not None]
    return html.render(
        "class.html.jinja",
        result=result,
        points=points,
        kit=KIT,
        middle={"median": statistics.median(scores), "mean": statistics.fmean(scores)} if scores else {},
        histogram=_histogram(scores, result.max_score),
        rates=[_rates(result, place) for place in range(len(result.exercises))],
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def feedback_page(feedback: Feedback, title: str, max_score: float) -> str:
    return html.render("feedback.html.jinja", **vars(feedback), title=title, max_score=max_score, points=points)
