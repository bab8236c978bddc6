"""One student's feedback as Gradescope's results.json."""

from typing import Any

import click

from gptkata.grader.reports.classroom.tables import points
from gptkata.grader.reports.terminal import as_text, render_step
from gptkata.grader.results import StepResult
from gptkata.grader.results.classroom import ExerciseMark, Feedback


def _test(step: StepResult, mark: ExerciseMark) -> dict[str, Any]:
    return {
        "name": step.file,
        "score": mark.score,
        "max_score": mark.max_score,
        "status": "passed" if step.status == "pass" else "failed",
        "output": click.unstyle(render_step(step)).partition("\n")[2],
    }


def results(feedback: Feedback | None, trouble: str = "") -> dict[str, Any]:
    """`trouble` is why the score is not final. Gradescope has no way to give none."""
    lines, tests, score = [trouble] * bool(trouble), [], 0.0
    if feedback:
        mark = feedback.mark
        lines += feedback.notes
        if mark.late_percent:
            lines.append(f"The work earned {points(mark.earned)}, less {points(mark.late_percent)}% for being late.")
        tests, score = list(map(_test, feedback.steps, mark.exercises, strict=True)), mark.score or 0
    return {
        "score": score,
        "output": as_text("\n".join(lines)),
        "output_format": "text",  # by default it would be read as HTML
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": tests,
        "extra_data": {"grader_fault": bool(trouble)},
    }
