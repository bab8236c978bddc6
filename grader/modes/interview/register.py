"""The user's list of interviews, wherever their folders are. A score stays on it when its folder is deleted."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

import click

from gptkata.grader.engine.submission import digest_of
from gptkata.grader.modes.interview.record import Interview
from gptkata.grader.results.interview import Earlier

FORMAT = 1


def _folder() -> Path:
    return Path(os.environ.get("GPTKATA_HOME") or click.get_app_dir("gptkata"), "interviews")


def note(interview: Interview, **facts: Any) -> None:
    """Add facts to an interview's entry. An interview also works where this list can't be written."""
    name = digest_of({"started": repr((interview.started, interview.plan.seed, str(interview.home))).encode()})[:16]
    path = _folder() / f"{name}.json"
    basics = {"folder": str(interview.folder), "title": interview.plan.title, "started": interview.started}
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(_entry(path) | {"format": FORMAT} | basics | facts), encoding="utf-8")
        draft.replace(path)


def _entry(path: Path) -> dict[str, Any]:
    try:
        entry = json.loads(path.read_bytes())
    except OSError, ValueError:
        return {}
    return entry if isinstance(entry, dict) and entry.get("format") == FORMAT else {}


def _entries() -> list[dict[str, Any]]:
    return sorted(filter(None, map(_entry, _folder().glob("*.json"))), key=lambda entry: entry["started"])


def started_from(place: Path) -> list[Path]:
    return [Path(entry["folder"]) for entry in _entries() if entry.get("started_from") == str(place)]


def earlier_than(interview: Interview) -> list[Earlier]:
    """Finished interviews of the same kind."""
    return [
        Earlier(entry["started"], entry["score"], entry["mistakes"])
        for entry in _entries()
        if "score" in entry and entry["title"] == interview.plan.title and entry["started"] < interview.started
    ]
