"""Grades a submission: decides whose earlier steps each step runs on, and runs steps side by side."""

import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict
from typing import Literal

from gptkata.grader.engine.host.pool import Pool
from gptkata.grader.engine.judge.reference import solution_source
from gptkata.grader.engine.judge.session import Job, Session
from gptkata.grader.engine.judge.step import not_loaded, run_step
from gptkata.grader.engine.kata import Kata, core_track, find_kata
from gptkata.grader.engine.request import Request
from gptkata.grader.engine.submission import digest_of, files_imported_by, kata_of_file
from gptkata.grader.results import GraderFault, RunResult, StepResult

_REMEMBERED_VERDICTS = 1000


class Judge:
    def __init__(self, pool: Pool, steps_at_once: int | None) -> None:
        self.pool = pool
        self.steps_at_once = steps_at_once or (os.cpu_count() or 1) + 1
        # By content, and used only to choose earlier steps. A step that is asked for is always run.
        self.passes: dict[tuple[str, str, str], bool] = {}

    def grade(self, request: Request, cancelled: threading.Event) -> RunResult:
        if request.audit:
            from gptkata.grader.engine.judge.audit.running import run_audit

            with self.pool.worker(cancelled) as worker:
                return RunResult(request.seed, [], asdict(run_audit(worker, request, request.audit)))
        katas = [find_kata(name) for name in request.steps]
        if len(self.passes) > _REMEMBERED_VERDICTS:
            self.passes = {}
        with ThreadPoolExecutor(len(katas) + len(core_track())) as threads:
            grading = _Grading(self, request, katas, threads, cancelled)
            steps = [grading.start(kata) for kata in katas]
            return RunResult(request.seed, [step.result() for step in steps])


class _Grading:
    def __init__(
        self, judge: Judge, request: Request, asked: list[Kata], threads: ThreadPoolExecutor, cancelled: threading.Event
    ) -> None:
        self.pool, self.passes, self.request, self.submission = judge.pool, judge.passes, request, request.submission
        self.asked, self.threads, self.cancelled = asked, threads, cancelled
        self.started: dict[Kata, Future[StepResult]] = {}
        self.lock = threading.Lock()
        self.slots = threading.Semaphore(judge.steps_at_once)

    def start(self, kata: Kata) -> Future[StepResult]:
        with self.lock:
            if kata not in self.started:
                self.started[kata] = self.threads.submit(self._grade, kata)
            return self.started[kata]

    def _passes(self, kata: Kata) -> bool:
        if kata.file not in self.submission.files:
            return False
        if kata not in self.asked and (known := self.passes.get(_key(self._assemble(kata)[0]))) is not None:
            return known
        return self.start(kata).result().status == "pass"

    def _assemble(self, kata: Kata) -> tuple[Job, dict[str, Literal["yours", "kit"]], list[str]]:
        """The job, whose version of each earlier step it holds, and the learner's files that it can't do without."""
        earlier = {other.file for other in core_track() if kata.builds_on(other)}
        job, uses, needed = Job(kata, {}, {}), dict[str, Literal["yours", "kit"]](), list[str]()
        pending = [*kata.about.get("uses", []), kata.file]
        while pending:
            name = pending.pop()
            if name in needed or name in job.lent:
                continue
            step = kata_of_file(name) if name in earlier else None
            if step and not self._passes(step):
                uses[step.id] = "kit"
                job.lent[name] = solution_source(step).encode()
                pending += earlier.intersection(files_imported_by(name, job.lent[name]))
                continue
            if step:
                uses[step.id] = "yours"
            needed.append(name)
            pending += self.submission.reach(name, earlier - {name})[1:]
        # The learner's version of a lent step goes along too, for any extra helper that only it defines.
        names = {*needed, *(name for lent in job.lent for name in self.submission.reach(lent))}
        job.files = {name: self.submission.files[name] for name in sorted(names) if not self.submission.obstacle(name)}
        return job, dict(sorted(uses.items())), needed

    def _grade(self, kata: Kata) -> StepResult:
        if obstacle := self.submission.obstacle(kata.file):
            return not_loaded(kata, obstacle, [])
        job, uses, needed = self._assemble(kata)
        if obstacle := next(filter(None, map(self.submission.obstacle, needed)), None):
            return not_loaded(kata, f"{kata.file} can't be loaded. {obstacle}", [])
        with self.slots:
            if self.cancelled.is_set():
                raise Cancelled
            with self.pool.worker(self.cancelled) as worker:
                session = Session(worker, job, self.request.limits)
                step = run_step(session, self.request.seed, kata in self.asked, self.request.replay)
        step.uses = uses
        if not step.doubt:
            self.passes[_key(job)] = step.status == "pass"
        return step


class Cancelled(GraderFault):
    """Nobody is waiting for the result any more."""


def _key(job: Job) -> tuple[str, str, str]:
    return job.kata.id, digest_of(job.files), digest_of(job.lent)
