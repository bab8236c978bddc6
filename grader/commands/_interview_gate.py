"""Lets a practice command find out whether it was called for an interview, without slowing it when it was not."""

import os
from pathlib import Path

from gptkata.grader.modes.interview import RECORD
lazy from gptkata.grader.commands._options import workspace_for
lazy from gptkata.grader.modes.interview import places
lazy from gptkata.grader.modes.interview.record import Interview
lazy from gptkata.grader.results import UsageProblem


def interview_folder(steps: tuple[str | None, ...], given: Path | None, search: bool = True) -> Path | None:
    """In a practice workspace this is two stats. Without `search`, it looks no further than that anywhere."""
    named = tuple(filter(None, steps))
    place = given or Path(os.path.dirname(named[0]) if named else "")
    if os.path.isfile(place / RECORD):
        return place.resolve()
    if not search or os.path.isdir((place / RECORD).parent):
        return None

    try:
        found = workspace_for(named, given)
    except UsageProblem:  # with no workspace in sight, an interview that was started from here is meant
        running = places.find_open(given) if given or place == Path() else None
        return running.folder if running else None
    return found if os.path.isfile(found / RECORD) else None


def practice_folder(given: Path | None) -> Path | None:
    """In an interview's folder, progress and review are those of the workspace that it was started from."""
    if interview := interview_folder((), given, search=False):
        return Interview(interview).workspace or given
    return given
