"""A host for each core, each grading one submission at a time."""

import hashlib
import os
import queue
import sys
import threading
from importlib.metadata import version
from typing import Any, Self

from gptkata.grader.engine.client import PrivateHost
from gptkata.grader.engine.kata import KIT
from gptkata.grader.engine.request import Limits, Request
from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.classroom.assignment import Assignment
from gptkata.grader.modes.classroom.bundles import files_in
from gptkata.grader.results import GraderFault, RunResult, UsageProblem

WALL_CLOCKS_PER_SUBMISSION = 15
_BYTES_PER_JOB = 2.5 * 2**30  # a host, and two workers at their limit


def usual_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not hasattr(os, "sysconf"):
        return cores
    return max(1, min(cores, int(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / _BYTES_PER_JOB)))


def grader_digest(assignment: Assignment) -> str:
    """Changes with whatever, apart from the work and the request, could change a result."""
    folders = [KIT / "grader" / "engine", KIT / "grader" / "katas", KIT / "solutions", KIT / "exercises"]
    folders += filter(None, [assignment.private])
    paths = [path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix in (".py", ".toml")]
    paths += [path for kata in assignment.katas if kata.is_private for path in files_in(kata.folder)]  # data too
    digest = hashlib.sha256(f"{sys.version_info[:2]} {version('torch')}".encode())
    for path in paths:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def grade_within(host: PrivateHost, request: Request, seconds: float) -> RunResult:
    """Limits on each call leave the sum unbounded. Past `seconds` the host is ended, and TimeoutError raised."""
    timer = threading.Timer(seconds, host.abandon)
    timer.daemon = True
    timer.start()
    try:
        return host.grade(request)
    except GraderFault:
        if timer.finished.wait(0.1):
            raise TimeoutError from None
        raise
    finally:
        timer.cancel()


class Graders:
    """Hosts start when first needed. One that fails is replaced, so it costs no other submission anything."""

    def __init__(self, assignment: Assignment, jobs: int, unconfined_is_allowed: bool, **host_options: Any) -> None:
        self.assignment, self.jobs, self.unconfined_is_allowed = assignment, jobs, unconfined_is_allowed
        self.host_options: dict[str, Any] = {"private_katas": assignment.private, "steps_at_once": 2, **host_options}
        self.obstacle: str | None = None  # why workers are not confined
        self.seconds = WALL_CLOCKS_PER_SUBMISSION * assignment.limits.wall_seconds
        self.idle: queue.SimpleQueue[PrivateHost] = queue.SimpleQueue()
        self.living: set[PrivateHost] = set()
        self.lock = threading.Lock()
        self.closed = False

    def _new_host(self) -> PrivateHost:
        with self.lock:
            if self.closed:
                raise GraderFault("Grading was stopped.")
            self.living.add(host := PrivateHost(**self.host_options))
            return host

    def prepare(self) -> None:
        """Start the hosts side by side, and refuse to go on if they can't confine a worker."""
        hosts = [self._new_host() for _ in range(self.jobs)]
        self.obstacle = hosts[0].confinement_obstacle()
        if self.obstacle and not self.unconfined_is_allowed:
            raise UsageProblem(
                f"Nothing was graded, because this system can't confine students' code: {self.obstacle}.\n"
                "Run this on Linux 5.13 or newer with libseccomp (a virtual machine or container will do), or use"
                " `gptkata gradescope`. On a machine that you can throw away, --unconfined lets their code do all"
                " that you can."
            )
        for host in hosts:
            self.idle.put(host)

    def try_the_solutions(self, limits: Limits) -> None:
        """Where they fail, every student would, through no fault of their own."""
        katas = self.assignment.katas
        solutions = Submission({kata.file: kata.solution.read_bytes() for kata in katas})
        for step in self.grade(Request([kata.id for kata in katas], solutions, self.assignment.seed, limits)).steps:
            if step.status != "pass":
                reason = next(check.message for check in step.checks if check.message)
                raise GraderFault(f"Nothing was graded, because the solution to {step.id} fails here.\n{reason}")

    def _grade_once(self, request: Request) -> RunResult:
        try:
            host = self.idle.get_nowait()
        except queue.Empty:
            host = self._new_host()
        try:
            run = grade_within(host, request, self.seconds)
        except GraderFault, TimeoutError:
            self._end(host)
            raise
        self.idle.put(host)
        return run

    def grade(self, request: Request) -> RunResult:
        """A fault, or a worker that died without a word, may be the system's doing. Each gets a second try."""
        try:
            run = self._grade_once(request)
            if all(step.doubt != "died" for step in run.steps):
                return run
        except GraderFault:
            pass
        return self._grade_once(request)

    def _end(self, host: PrivateHost) -> None:
        with self.lock:
            self.living.discard(host)
        host.abandon()
        host.process.wait()
        host.log.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self.lock:
            self.closed = True
        for host in list(self.living):
            self._end(host)
