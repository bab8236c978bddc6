"""A graded class as CSV and JSON."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from gptkata.grader.reports.as_json import SCHEMA
from gptkata.grader.reports.terminal import as_text
from gptkata.grader.results.classroom import ClassResult, ExerciseMark, Lead, Mark

KIT = "the kit's solutions"
# A spreadsheet that expects semicolons starts a new cell at each, even inside quotes.
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")

Cell = str | float | None


def points(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def _cell(value: Cell) -> str:
    if isinstance(value, str):
        return _FORMULA_START.sub(r"\1'", as_text(re.sub(r"[\t\r\n]", " ", value)))
    return "" if value is None else points(value)


def _csv(headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows([headings, *(map(_cell, row) for row in rows)])
    text = buffer.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # without the BOM, Excel garbles accents


def grades_csv(result: ClassResult) -> bytes:
    def row(mark: Mark) -> list[Cell]:
        scores: list[Cell] = [exercise.score for exercise in mark.exercises] or [None] * len(result.exercises)
        late = [mark.late_days, mark.late_percent]
        kinds = " ".join(dict.fromkeys(flag.kind for flag in mark.flags))
        return [mark.student.id, mark.student.name, mark.score, result.max_score, *scores, *late, kinds]

    exercises = [exercise.id for exercise in result.exercises]
    headings = ["id", "name", "score", "max_score", *exercises, "late_days", "late_percent", "flags"]
    return _csv(headings, map(row, result.marks))


def attention_csv(result: ClassResult) -> bytes:
    def who(mark: Mark | None) -> list[Cell]:
        return [mark.student.id, mark.student.name, mark.score] if mark else [None] * 3

    rows = [[*who(mark), flag.kind, flag.text] for mark, flag in result.attention]
    return _csv(["id", "name", "score", "flag", "reason"], rows)


def similarity_csv(result: ClassResult) -> bytes:
    def row(lead: Lead) -> list[Cell]:
        other = (lead.other.id, lead.other.name) if lead.other else ("", KIT)
        return [lead.student.id, lead.student.name, *other, lead.share, " ".join(lead.exercises)]

    return _csv(["id", "name", "other_id", "other_name", "share", "exercises"], map(row, result.leads))


def _exercise(mark: ExerciseMark) -> dict[str, Any]:
    unmet = [{"name": check.name, "status": check.status, "message": check.message} for check in mark.unmet]
    scores = {"score": mark.score, "max_score": mark.max_score}
    return {"id": mark.id, "status": mark.status, **scores, "mistakes": list(mark.mistakes), "unmet_checks": unmet}


def _student(mark: Mark) -> dict[str, Any]:
    return {
        "id": mark.student.id,
        "name": mark.student.name,
        "score": mark.score,
        "submitted": mark.student.submitted or None,
        "late_days": mark.late_days,
        "late_percent": mark.late_percent,
        "flags": list(map(asdict, mark.flags)),
        "files": mark.files,
        "feedback": mark.page,
        "exercises": list(map(_exercise, mark.exercises)),
    }


def as_json(result: ClassResult) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "title": result.title,
        "layout": result.layout,
        "seed": result.seed,
        "kit_version": result.kit_version,
        "max_score": result.max_score,
        "exercises": list(map(asdict, result.exercises)),
        "students": list(map(_student, result.marks)),
        "needs_attention": [
            {"id": mark and mark.student.id, "flag": flag.kind, "reason": flag.text} for mark, flag in result.attention
        ],
        "similarity": [
            {
                "id": lead.student.id,
                "other_id": lead.other and lead.other.id,
                "share": lead.share,
                "exercises": lead.exercises,
            }
            for lead in result.leads
        ],
    }
