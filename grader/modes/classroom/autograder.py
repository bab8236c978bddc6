"""Grading one submission inside a Gradescope container, a step at a time, in its default memory and time."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from gptkata.grader.engine.request import Limits, Request
from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.classroom import assignment as assignments
from gptkata.grader.modes.classroom.assignment import Assignment
from gptkata.grader.modes.classroom.graders import Graders
from gptkata.grader.modes.classroom.intake.folders import as_one_student
from gptkata.grader.modes.classroom.intake.nodes import on_disk
from gptkata.grader.modes.classroom.marks import as_feedback, mark_step
from gptkata.grader.results import StepResult
from gptkata.grader.results.classroom import Feedback, Mark, Student

SECONDS = 560  # past 600, Gradescope throws away whatever was written
DATA_BYTES = 320 * 2**20  # what is left of 768 MB for a worker


def read_assignment(source: Path) -> Assignment:
    return assignments.read(source / "assignment.toml", private_is_at=source / "private")


def _student(root: Path) -> Student:
    path = root / "submission_metadata.json"
    about = json.loads(path.read_bytes()) if path.exists() else {}
    known_as = [str(user[key]) for user in about.get("users") or [] for key in ("sid", "email") if user.get(key)]
    return Student("", "", tuple(known_as), about.get("created_at") or "")


def _limits(assignment: Assignment) -> Limits:
    # So that code which waits in every step still ends in time.
    wall_seconds = min(assignment.limits.wall_seconds, max(30, SECONDS / 2 / len(assignment.katas)))
    return replace(assignment.limits, wall_seconds=wall_seconds, data_bytes=DATA_BYTES)


@contextmanager
def _graders(assignment: Assignment) -> Iterator[Graders]:
    is_root = os.geteuid() == 0
    with Graders(assignment, 1, unconfined_is_allowed=is_root, steps_at_once=1, as_nobody=is_root) as graders:
        graders.prepare()
        yield graders


def try_the_solutions(assignment: Assignment) -> None:
    with _graders(assignment) as graders:
        graders.try_the_solutions(_limits(assignment))


def _graded_steps(assignment: Assignment, submission: Submission) -> Iterator[StepResult]:
    """Raises TimeoutError when the time is up."""
    deadline = time.monotonic() + SECONDS
    with _graders(assignment) as graders:
        for kata in assignment.katas:
            graders.seconds = deadline - time.monotonic()
            yield graders.grade(Request([kata.id], submission, assignment.seed, _limits(assignment))).steps[0]


def grade(root: Path, assignment: Assignment) -> Iterator[tuple[Feedback, bool]]:
    """The feedback so far and whether it is complete, at the start and after each step."""
    student = _student(root)
    late = assignment.late.lateness(student)
    work = as_one_student([on_disk(root / "submission", None)], assignment.katas).hand_ins[0].open()
    feedback = Feedback(Mark(student, [], [], late.days, late.percent), [flag.text for flag in work.flags], [])
    yield feedback, work.submission is None
    if work.submission:
        for step in _graded_steps(assignment, work.submission):
            feedback.mark.exercises.append(mark_step(step, assignment))
            feedback.steps.append(as_feedback(step, assignment.feedback))
            yield feedback, len(feedback.steps) == len(assignment.katas)
