"""One pass over a class: what is stored is recalled, and the rest is graded side by side and stored as it comes."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version

from gptkata.grader.engine.request import Request, as_line
from gptkata.grader.engine.submission import digest_of
from gptkata.grader.modes.classroom.assignment import Assignment
from gptkata.grader.modes.classroom.graders import Graders, grader_digest
from gptkata.grader.modes.classroom.intake import Download
from gptkata.grader.modes.classroom.marks import as_feedback, flags_of, mark_step
from gptkata.grader.modes.classroom.output import Output
from gptkata.grader.results import GraderFault, RunResult
from gptkata.grader.results.classroom import ClassResult, Exercise, Feedback, Flag, Mark, Student
lazy from gptkata.grader.modes.classroom.similarity import Similarity

_ABOUT_OTHERS = ("namesake",)


@dataclass
class _Task:
    mark: Mark
    request: Request

    @property
    def digest(self) -> str:
        return digest_of({"request": as_line(self.request.to_dict())})


def _page_names(students: list[Student]) -> list[str]:
    """Safe on any file system, and distinct even on one that ignores case."""
    names, taken, encoding = [], Counter[str](), sys.getfilesystemencoding()
    for student in students:
        label = student.id if student.label == student.id else f"{student.id}-{student.name}"
        label = unicodedata.normalize("NFC", label).encode(encoding, "replace").decode(encoding)
        stem = re.sub(r"[^\w-]+", "_", label)[:50].strip("_-") or "student"
        taken[stem.casefold()] += 1
        number = taken[stem.casefold()]
        names.append(f"feedback/{stem}{f'.{number}' * (number > 1)}.html")
    return names


class ClassGrading:
    """`students` are those of the download, in its order, with whatever a roster adds to them."""

    def __init__(self, download: Download, students: list[Student], assignment: Assignment, output: Output) -> None:
        self.download, self.students, self.assignment, self.output = download, students, assignment, output
        self.lateness = list(map(assignment.late.lateness, students))  # first, so that a mistake in it costs no wait
        self.grader = grader_digest(assignment)
        self.result = ClassResult(
            assignment.title,
            download.layout,
            assignment.seed,
            version("gptkata"),
            [Exercise(kata.id, kata.title, points, kata.check_names()) for kata, points in assignment.points.items()],
            flags=[*download.strays, *assignment.late.gaps(students, download.layout)],
        )
        self.recalled = self.outdated = 0
        self.fresh: set[str] = set()  # a twin of work graded in this run is recalled too, but is not "unchanged"

    @cached_property
    def similarity(self) -> Similarity:
        """Its library is slow to import, so that waits until the first submission is under way."""
        return Similarity(self.assignment.katas)

    def run(self, graders: Graders) -> Iterator[Feedback]:
        """What each student is to be shown, in the order of finishing. At its end, `result` is complete."""
        threads = ThreadPoolExecutor(graders.jobs)
        running: dict[Future[RunResult], _Task] = {}
        is_ready = False  # a run with nothing new starts no host
        try:
            for mark, request in self._opened():
                if request is None:
                    yield self._feedback(mark, None)
                    continue
                task = _Task(mark, request)
                if stored := self.output.recall(task.digest, self.grader):
                    self.recalled += task.digest not in self.fresh
                    yield self._marked(task, stored)
                    continue
                self.outdated += self.output.was_graded(task.digest)
                self.fresh.add(task.digest)
                if not is_ready:
                    graders.prepare()
                    graders.try_the_solutions(self.assignment.limits)
                    is_ready = True
                running[threads.submit(graders.grade, request)] = task
                yield from self._finish(running, leave=2 * graders.jobs)
            yield from self._finish(running, leave=0)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        self.result.leads = self.similarity.leads()
        if self.outdated:
            text = f"so {self.outdated} unchanged submissions were graded again."
            self.result.flags.append(
                Flag("regraded", f"The kit, a private exercise, torch or Python has changed, {text}")
            )
        if graders.obstacle:
            self.result.flags.append(Flag("unconfined", f"Students' code ran unconfined: {graders.obstacle}."))

    def _opened(self) -> Iterator[tuple[Mark, Request | None]]:
        steps, pages = [kata.id for kata in self.assignment.katas], _page_names(self.students)
        for hand_in, student, late, page in zip(
            self.download.hand_ins, self.students, self.lateness, pages, strict=True
        ):
            work = hand_in.open()
            flags = [*work.flags, *filter(None, [late.flag])]
            self.result.marks.append(mark := Mark(student, [], flags, late.days, late.percent, work.sources, page))
            if work.submission is None:
                yield mark, None
            else:
                yield mark, Request(steps, work.submission, self.assignment.seed, self.assignment.limits)
                self.similarity.add(student, work.submission)

    def _finish(self, running: dict[Future[RunResult], _Task], leave: int) -> Iterator[Feedback]:
        while len(running) > leave or any(future.done() for future in running):
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield self._outcome(running.pop(future), future)

    def _outcome(self, task: _Task, future: Future[RunResult]) -> Feedback:
        try:
            run = future.result()
        except (GraderFault, TimeoutError) as error:
            feedback = self._feedback(task.mark, None)
            if isinstance(error, TimeoutError):
                text = "It waits or computes for so long, call after call, that grading it was given up."
                task.mark.flags.append(Flag("stopped", f"{text} The next run tries it again."))
            else:
                last_line = str(error).strip().rpartition("\n")[2][:300]
                text = f"The grader itself failed twice, which says nothing about the work: {last_line}"
                task.mark.flags.append(Flag("fault", text))
            return feedback
        if not any(step.doubt for step in run.steps):
            self.output.store(task.digest, self.grader, self.result.kit_version, run)
        return self._marked(task, run)

    def _marked(self, task: _Task, run: RunResult) -> Feedback:
        task.mark.exercises = [mark_step(step, self.assignment) for step in run.steps]
        feedback = self._feedback(task.mark, run)
        task.mark.flags += flags_of(run.steps, set(task.request.submission.files))
        return feedback

    def _feedback(self, mark: Mark, run: RunResult | None) -> Feedback:
        """Called while the mark has only the flags about its files. The others are for the instructor."""
        notes = [flag.text for flag in mark.flags if flag.kind not in _ABOUT_OTHERS]
        steps = [as_feedback(step, self.assignment.feedback) for step in run.steps] if run else []
        return Feedback(mark, notes, steps)
