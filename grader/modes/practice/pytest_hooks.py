"""Makes each check a pytest test. Only a workspace's conftest.py loads this, so no other project is affected."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from gptkata.grader.engine.kata import Kata
from gptkata.grader.engine.submission import kata_of_file
from gptkata.grader.modes.practice.checking import check
from gptkata.grader.modes.practice.follow_ups import katas_in
from gptkata.grader.reports.terminal import as_text
from gptkata.grader.results import StepResult

__all__ = ["pytest_collect_file", "pytest_pycollect_makemodule"]


class _NothingToCollect(pytest.Module):
    def collect(self) -> list[pytest.Item]:
        return []


def _exercise_in(path: Path) -> Kata | None:
    kata = kata_of_file(path.name) if path.suffix == ".py" else None
    return kata if kata and (kata.number or kata in katas_in(path.parent)) else None


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    """pytest would import a step that is named on its command line, and so run it outside the worker."""
    return _NothingToCollect.from_parent(parent, path=module_path) if _exercise_in(module_path) else None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> StepFile | None:
    kata = _exercise_in(file_path)
    return StepFile.from_parent(parent, path=file_path, kata=kata) if kata else None


class StepFile(pytest.File):
    def __init__(self, kata: Kata, **options: Any) -> None:
        super().__init__(**options)
        self.kata = kata

    @cached_property
    def result(self) -> StepResult:
        return check(self.path.parent, [self.kata]).steps[0]

    def collect(self) -> Iterator[CheckItem]:
        for name in self.kata.check_names():
            yield CheckItem.from_parent(self, name=name)


class CheckItem(pytest.Item):
    parent: StepFile

    def runtest(self) -> None:
        checks = self.parent.result.checks
        own = next(each for each in checks if each.name == self.name)
        cause = next((each for each in checks if each.status not in ("pass", "skip")), own)
        if own.status == "skip":
            # A run must not come out green because the check that failed was not selected, or is not a test.
            if any(item.parent is self.parent and item.name == cause.name for item in self.session.items):
                pytest.skip(f"waits for: {cause.name}")
            pytest.fail(as_text(f"This waits for: {cause.name}\n{cause.message}"), pytrace=False)
        if own.status != "pass":
            self.user_properties += [("mistake", name) for name in own.mistakes]
            self.add_report_section("call", "stdout", as_text(own.prints))
            pytest.fail(as_text(own.message), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.parent.kata.id}: {self.name}"
