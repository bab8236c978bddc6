"""Leads on who may have copied from whom. copydetect's fingerprints ignore names, comments and layout."""

import numpy
from copydetect.utils import filter_code, hashed_kgrams
from numpy.typing import NDArray

from gptkata.grader.engine.kata import Kata
from gptkata.grader.engine.submission import Submission
from gptkata.grader.results.classroom import Lead, Student

Fingerprints = NDArray[numpy.int64]  # sorted and distinct

RUN_LENGTH = 25  # characters in a fingerprint, where a name is one character
ALIKE = 0.7  # of the longer answer to an exercise
SHORTEST = 40  # fingerprints; any two answers shorter than this look alike
ENOUGH = 250  # fingerprints in common over all exercises, which is about 15 lines
COMMON = 100  # code that more students than this wrote is an idiom
MAX_SOURCE_BYTES = 32 * 1024


def _fingerprints(source: bytes) -> Fingerprints:
    code, _ = filter_code(source[:MAX_SOURCE_BYTES].decode("utf-8-sig", "replace"), "", "python")
    return numpy.unique(hashed_kgrams(code, RUN_LENGTH).astype(numpy.int64))


class _Answers:
    """Everyone's answer to one exercise, less what the stub gave them."""

    def __init__(self, kata: Kata) -> None:
        self.stub = _fingerprints(kata.stub.read_bytes())
        self.solution = self.own_part(kata.solution.read_bytes())
        self.answers: list[Fingerprints] = []

    def own_part(self, source: bytes) -> Fingerprints:
        return numpy.setdiff1d(_fingerprints(source), self.stub, assume_unique=True)

    def index(self) -> None:
        self.sizes = numpy.array([len(answer) for answer in self.answers])
        with_kit = numpy.array([numpy.isin(answer, self.solution).sum() for answer in self.answers])
        self.from_kit = _if_alike(with_kit, self.sizes, len(self.solution))
        everything = numpy.concatenate(self.answers)
        order = everything.argsort()
        self.sorted = everything[order]
        self.authors = numpy.repeat(numpy.arange(len(self.answers), dtype=numpy.int32), self.sizes)[order]

    def shared_with_others(self, student: int) -> NDArray[numpy.int64]:
        """For each student, the fingerprints in common if the two answers are alike, and else 0."""
        shared = numpy.zeros(len(self.answers), numpy.int64)
        if self.from_kit[student]:  # that explains any likeness to others
            return shared
        starts, ends = (self.sorted.searchsorted(self.answers[student], side) for side in ("left", "right"))
        counts = ends - starts
        rare = (counts > 1) & (counts <= COMMON)
        if rare.any():
            authors = numpy.concatenate([self.authors[a:b] for a, b in zip(starts[rare], ends[rare], strict=True)])
            shared = numpy.bincount(authors, minlength=len(self.answers))
        shared[student] = 0
        idioms = int((counts > COMMON).sum())
        return _if_alike(shared, self.sizes - idioms, int(self.sizes[student]) - idioms)


def _if_alike(shared: NDArray[numpy.int64], sizes: NDArray[numpy.int64], own_size: int) -> NDArray[numpy.int64]:
    return shared * ((shared >= SHORTEST) & (shared >= ALIKE * numpy.maximum(sizes, own_size)))


class Similarity:
    def __init__(self, katas: list[Kata]) -> None:
        self.by_kata = {kata: _Answers(kata) for kata in katas}
        self.students: list[Student] = []

    def add(self, student: Student, submission: Submission) -> None:
        self.students.append(student)
        for kata, answers in self.by_kata.items():
            answers.answers.append(answers.own_part(submission.files.get(kata.file, b"")))

    def _lead(self, student: int, other: int | None, shared: dict[Kata, int]) -> Lead:
        sizes = {kata: int(answers.sizes[student]) for kata, answers in self.by_kata.items()}
        exercises = {kata.id: round(count / sizes[kata], 2) for kata, count in shared.items() if count}
        share = round(sum(shared.values()) / sum(sizes.values()), 2)
        return Lead(self.students[student], None if other is None else self.students[other], exercises, share)

    def leads(self) -> list[Lead]:
        """For each student, the kit's solutions and the nearest classmate, if alike. The strongest come first."""
        if not self.students:
            return []
        for answers in self.by_kata.values():
            answers.index()
        enough = min(ENOUGH, ALIKE * sum(len(answers.solution) for answers in self.by_kata.values()))
        leads: dict[frozenset[int], Lead] = {}
        for student in range(len(self.students)):
            from_kit = {kata: int(answers.from_kit[student]) for kata, answers in self.by_kata.items()}
            if sum(from_kit.values()) >= enough:
                leads[frozenset([student])] = self._lead(student, None, from_kit)
            shared = {kata: answers.shared_with_others(student) for kata, answers in self.by_kata.items()}
            totals = numpy.sum(list(shared.values()), axis=0)
            nearest = int(totals.argmax())
            if totals[nearest] >= enough:
                lead = self._lead(student, nearest, {kata: int(counts[nearest]) for kata, counts in shared.items()})
                leads.setdefault(frozenset([student, nearest]), lead)
        return sorted(leads.values(), key=lambda lead: -lead.share)
