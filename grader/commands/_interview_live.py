"""A whole interview at the terminal: the live clock while the candidate codes, the questions, then the debrief."""

import os
import select
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
lazy import msvcrt

import click

from gptkata.grader.commands._interview_clock import TICK_SECONDS, can_pin, pinned, ticking
from gptkata.grader.commands._interview_output import present_debrief, render_charged_hint, render_overview, shown
from gptkata.grader.commands._options import warn
from gptkata.grader.modes.interview import finishing, running, snapshots
from gptkata.grader.modes.interview.record import Interview
from gptkata.grader.modes.interview.rounds import HINT_COST, oral
from gptkata.grader.modes.practice import watching
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.reports.interview import render_clock, render_verdicts
from gptkata.grader.reports.terminal import style, wrap
from gptkata.grader.results import GraderFault, UsageProblem
lazy from gptkata.grader.commands._asking import ask

_STRAY_KEY_SECONDS = 0.5
_VERDICTS_IN_FULL = 3
_LEAVE = ("q", "\x03", "\x04", "")  # the last is the end of input


def _next_key(seconds: float) -> str | None:
    """None if no key came in time. No thread reads ahead, so the questions that follow get all their input."""
    if sys.platform == "win32":
        time.sleep(seconds)
        return msvcrt.getwch().lower() if msvcrt.kbhit() else None
    if not select.select([sys.stdin], [], [], seconds)[0]:
        return None
    return os.read(sys.stdin.fileno(), 1).decode(errors="replace").lower()


class _CodingScreen:
    """The clock is on the last line, which alone is redrawn as it ticks, so text above it can be selected."""

    def __init__(self, interview: Interview, grade: Grade) -> None:
        self.interview, self.grade = interview, grade
        self.message = ""
        self.if_confirmed: Callable[[], None] | None = None
        self.drawn: object = None

    def _draw_page(self) -> None:
        for with_task in (True, False):  # the task gives way to a message that would scroll the screen
            page = render_overview(self.interview, with_task) + f"\n\n{self.message}".rstrip()
            if page.count("\n") + 3 <= shutil.get_terminal_size().lines:
                break
        if page != self.drawn:
            click.clear()
            click.echo(f"{page}\n")
            self.drawn = page

    def _draw_clock(self, doing: str = "") -> None:
        keys = " ".join(f"[{style(word[0], bold=True)}]{word[1:]}" for word in ("check", "hint", "submit", "quit"))
        if sys.stdout.isatty():
            click.echo(f"\r{render_clock(self.interview.seconds_left)}   {doing or keys}\x1b[K", nl=False)

    def _checking(self) -> AbstractContextManager[None]:
        self._draw_page()
        return ticking(lambda: self._draw_clock("checking..."))

    def _check(self) -> None:
        with self._checking():
            verdicts = running.check(self.interview, grade=self.grade)
        if len(verdicts) > _VERDICTS_IN_FULL:  # the list of files already has each one's mark
            passing = sum(each.status == "pass" for each in verdicts)
            failing = render_verdicts([each for each in verdicts if each.status not in ("pass", "todo")])
            self.message = f"{passing} of {len(verdicts)} steps pass.\n{failing}"
        else:
            self.message = render_verdicts(verdicts)

    def _hint(self) -> None:
        with self._checking():
            self.message = render_charged_hint(*running.hint(self.interview, grade=self.grade))

    def _submit(self) -> None:
        self._draw_page()
        self._draw_clock("marking, with the clock stopped...")
        finishing.submit(self.interview, self.grade, warn)
        # An Enter after the y would answer the first follow-up question, and show its key points.
        while sys.stdin.isatty() and _next_key(_STRAY_KEY_SECONDS):
            pass

    def _press(self, key: str) -> None:
        action, self.if_confirmed = self.if_confirmed, None
        if key == "h":
            cost = f"costs {HINT_COST} points" + " if it is on a bug" * bool(self.interview.ending)
            self.message, self.if_confirmed = f"A new hint {cost}. Take one? [y/n]", self._hint
        elif key == "s":
            self.message, self.if_confirmed = "Submit your code? Save your files first. [y/n]", self._submit
        elif key == "c":
            self._check()
        elif action:
            self.message = ""
            if key == "y":
                action()

    def run(self) -> None:
        """Until the code is submitted, here or from another terminal, or the candidate leaves."""
        while self.interview.is_open:
            snapshots.take(self.interview)
            self._draw_page()
            self._draw_clock()
            key = _next_key(TICK_SECONDS)
            if key in _LEAVE:
                return
            try:
                if key and not key.isspace():
                    self._press(key)
            except UsageProblem as problem:
                self.message = wrap(str(problem))
            except GraderFault as fault:
                self.message = wrap(f"The grader itself failed, which costs you nothing. Try again.\n{fault}")


def _ask_questions(interview: Interview) -> bool:
    """Returns whether all were asked."""
    timed = interview.plan.round == "oral"
    with pinned(lambda: render_clock(interview.seconds_left)) if timed and can_pin() else nullcontext():
        for number, question in oral.unanswered(interview):
            if timed and not can_pin():
                click.echo(f"\n{render_clock(interview.seconds_left)}")
            reply = ask(question, number, len(interview.plan.questions))
            if reply is None:
                return False
            oral.add_reply(interview, number, reply)
    return True


def _play(interview: Interview) -> None:
    if interview.plan.round == "oral":
        snapshots.take(interview)
        click.echo(style(f"{interview.plan.title}, seed {interview.plan.seed}", bold=True))
        if _ask_questions(interview):
            finishing.submit(interview, warn=warn)
        return
    if interview.is_open:
        with watching.warm_grader() as grade, watching.single_keys():
            _CodingScreen(interview, grade).run()
    if finishing.follow_ups_wait(interview):
        click.echo("\n\nYour code is in. Now a few follow-up questions, off the clock.")
        if _ask_questions(interview):
            finishing.close_follow_ups(interview)


def conduct(interview: Interview) -> None:
    """Go on from wherever the interview has got to."""
    try:
        _play(interview)
    except KeyboardInterrupt, click.Abort:
        pass
    finally:  # also before an error, which would otherwise run on from the clock's line
        click.echo("\n")
    where = f"--dir {shown(interview.folder)}"
    if interview.is_open:
        click.echo(f"Your work is kept, and the clock goes on. {render_clock(interview.seconds_left)}.")
        click.echo(f"  go on:  gptkata interview {where}\n  finish: gptkata interview submit {where}")
    elif finishing.follow_ups_wait(interview):
        click.echo("Your code is marked, and your answers so far are kept.")
        click.echo(f"  go on:     gptkata interview {where}\n  skip them: gptkata interview debrief {where}")
    else:
        present_debrief(interview)
