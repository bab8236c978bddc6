"""What `watch` shows, and what each key does."""

from pathlib import Path

import click

from gptkata.grader.commands._options import WHEN_ALL_PASS, warn
from gptkata.grader.engine.kata import Kata
from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.practice import checking, follow_ups, teaching
from gptkata.grader.modes.practice.progress import Progress
from gptkata.grader.reports.progress import render_hint, render_lesson, render_list
from gptkata.grader.reports.terminal import mark, render_step, render_to_fit, style

_KEY_WORDS = ("hint", "show", "next", "list", "check", "quit")


class WatchScreen:
    kata: Kata

    def __init__(self, folder: Path, grade: checking.Grade) -> None:
        self.folder, self.grade = folder, grade
        self.katas = follow_ups.katas_in(folder)
        progress = Progress(folder)
        # Also kept here, since a folder that is not the user's own has no record.
        self.passed = {kata for kata in self.katas if progress.status(kata) == "pass"}
        self.contents = self._contents()
        self.result = ""
        self.keys = {"h": self.hint, "s": self.lesson, "n": self.skip, "l": self.overview, "c": self.recheck}

    def _contents(self) -> dict[Kata, str]:
        submission = Submission.read(self.folder, self.katas)
        return {kata: submission.digest(kata) for kata in self.katas}

    def _from(self, kata: Kata) -> list[Kata]:
        """The other steps in the order in which they come after this one."""
        place = self.katas.index(kata) if kata in self.katas else -1
        return [*self.katas[place + 1 :], *self.katas[: max(place, 0)]]

    def first_unfinished(self) -> Kata:
        return Progress(self.folder).current() or self.katas[-1]

    def _show(self, text: str) -> None:
        click.clear()
        bar = "".join(mark("pass") if kata in self.passed else "·" for kata in self.katas)
        keys = " ".join(f"[{style(word[0], bold=True)}]{word[1:]}" for word in _KEY_WORDS)
        click.echo(f"{text}\n{bar}  {self.kata.file}  {keys}")

    def check(self, kata: Kata) -> None:
        news = []
        while True:
            self.kata = kata
            step = checking.check(self.folder, [kata], grade=self.grade, warn=warn).steps[0]
            self.passed = self.passed | {kata} if step.status == "pass" else self.passed - {kata}
            following = next((other for other in self._from(kata) if other not in self.passed), None)
            if step.status != "pass" or following is None:
                break
            news.append(render_step(step).partition("\n")[0])
            self._show("\n".join(news))
            kata = following
        ending = [f"\nEvery step passes. You have written a GPT.\nnext: {WHEN_ALL_PASS}"] * (step.status == "pass")
        self.result = "\n".join([*news, render_to_fit(step, len(news) + 3 + 3 * len(ending)), *ending]) + "\n"
        self._show(self.result)

    def after_save(self) -> None:
        """Follow the learner to whichever step they saved, or added."""
        self.katas = follow_ups.katas_in(self.folder)
        before, self.contents = self.contents, self._contents()
        changed = [kata for kata in self.katas if self.contents[kata] != before.get(kata)]
        self.passed -= set(changed)
        if changed:
            self.check(self.kata if self.kata in changed else changed[0])

    def recheck(self) -> None:
        self.check(self.kata)

    def skip(self) -> None:
        others = self._from(self.kata)
        self.check(next((kata for kata in others if kata not in self.passed), self.kata))

    def hint(self) -> None:
        self._show(f"{self.result}\n{render_hint(teaching.next_hint(self.folder, self.kata))}\n")

    def lesson(self) -> None:
        self._show(render_lesson("", teaching.lesson(self.kata)))

    def overview(self) -> None:
        self._show(render_list(Progress(self.folder).standings(), self.kata.id) + "\n")
