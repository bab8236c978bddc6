"""Everything that can stop a learner's code, put into words."""

import re
from dataclasses import dataclass, field
from typing import Any

from gptkata.grader.engine.host.pool import SCRATCH_BYTES, SCRATCH_ENTRIES
from gptkata.grader.engine.worker.serve import PRINT_BYTES
from gptkata.grader.results import Status

_MAIN_GUARD = 'Code that you run yourself belongs under `if __name__ == "__main__":`.'
_STACK_DUMP = re.compile(r"(Fatal Python error: |Windows fatal exception: |Timeout \(|Stack \(most recent call first)")
_FRAME = re.compile(r'File "(.*)", line (\d+) in (.*)')

# For errors whose own text does not say what to do: a pattern for "Type: text", the status, and the words.
_EXPLAINED: list[tuple[str, Status, str]] = [
    (r"^WaitsForInput", "error", f"It waits for keyboard input, and a check has no keyboard. {_MAIN_GUARD}"),
    (r"^SystemExit", "error", f"It calls exit(), which ends the check. {_MAIN_GUARD}"),
    (
        r"^MemoryError|can't allocate memory|Unable to allocate|bad_alloc",
        "error",
        "It asked for more memory than a check may use.",
    ),
    (r"^TooLarge", "error", "It returned far more data than was asked for."),
    (r"^ModuleNotFoundError: No module named 'gptkata|gptkata\S* halted", "error", "An answer can't import the kit."),
    (
        r"^ModuleNotFoundError: No module named '(.*?)'",
        "error",
        r"It imports `\1`, which is neither installed nor a file in your folder.",
    ),
    (
        r"^SyntaxError: .*(codec can't decode|Non-UTF-8|invalid or missing enc)",
        "error",
        "The file is not saved as UTF-8.",
    ),
    (r"^SyntaxError: .*null bytes", "error", "The file holds null bytes: it is damaged, or not saved as UTF-8."),
    (
        r"^(PermissionError|FileNotFoundError|URLError|gaierror)(.*)",
        "fail",
        rf"\1\2\nA check sees your Python files only: no data files, network or other programs. {_MAIN_GUARD}",
    ),
    (r"^MissingName: (.*)", "error", r"\1"),
    (r"^(?:BadAnswer|Forbidden): (.*)", "fail", r"\1"),
]


@dataclass
class Crash:
    error: str  # "Type: text", which the catalogue's patterns are matched against
    cause: str = ""
    status: Status = "fail"
    places: list[tuple[str, int, str]] = field(default_factory=list)  # file, line, function; outermost first
    shapes: str = ""
    fatal: bool = False  # the worker is gone
    doubt: str = ""  # see StepResult

    @classmethod
    def from_exception(cls, reported: dict[str, Any]) -> Crash:
        error = f"{reported['type']}: {reported['text']}".removesuffix(": ")[:700]
        places = [(str(file), int(line), str(function)[:80]) for file, line, function in reported["places"][-8:]]
        crash = cls(error, error, "fail", places, str(reported["shapes"])[:400])
        if reported["unwritten"]:
            crash.status, crash.cause = "todo", "Not written yet."
        if missing := re.match(r"ModuleNotFoundError: No module named '(?!gptkata)(\w+)'", error):
            crash.doubt = f"import {missing[1]}"
        for pattern, status, words in _EXPLAINED:
            if match := re.search(pattern, error):
                crash.status, crash.cause = status, match.expand(words)
                break
        return crash

    @classmethod
    def from_loss(cls, reason: str, log: str, scratch: str, order: dict[str, Any]) -> Crash:
        """For a worker that died or was stopped. `log` may end with the stack that it dumped."""
        prints, dump = split_log(log)
        doubt = ""
        if reason == "disk":
            cause = f"It wrote more than the {SCRATCH_BYTES >> 20} MB or {SCRATCH_ENTRIES} files that a check may."
        elif reason == "garbled":
            cause = "It interfered with the grader's messages."
        elif reason == "time" or dump.startswith("Timeout"):
            cause = f"It was still running after {order['wall_seconds']:g} seconds. Is it waiting for something?"
            doubt = "wall clock"
        elif dump.startswith("Stack"):
            loop = "an endless loop that prints" if len(prints) >= PRINT_BYTES // 2 else "an endless loop"
            cause = f"It was still running after {order['cpu_seconds']:g} seconds of CPU time. Is there {loop}?"
        elif dump:
            cause = f"It crashed the Python process: {dump.splitlines()[0].partition(': ')[2]}."
        else:
            cause = "It ended the Python process without an answer, as os._exit() does."
            doubt = "died"
        places = [
            (path.replace("\\", "/").rpartition(f"/{scratch}/")[2], int(line), function)
            for path, line, function in _FRAME.findall(dump)
        ]
        return cls(reason, cause, "error", list(dict.fromkeys(reversed(places))), fatal=True, doubt=doubt)

    def describe(self, during: str, files: dict[str, bytes]) -> str:
        """The cause, then the learner's own lines. Those are quoted from our copy, whatever the worker claims."""
        own = [place for place in self.places if place[0] in files][-4:]
        if self.status == "todo":
            return f"Not written yet: {own[-1][0]}, line {own[-1][1]}." if own else self.cause
        lines = [self.cause, f"This happened {during}."]
        for file, number, function in own:
            source = files[file].splitlines()[max(number - 1, 0) : number]
            lines.append(f"  {file}, line {number}" + ("" if function == "<module>" else f", in {function}"))
            lines += [f"    {line.decode('utf-8-sig', 'replace').strip()[:200]}" for line in source]
        if self.shapes:
            lines.append(f"  shapes there: {self.shapes}")
        return "\n".join(lines)


def split_log(log: str) -> tuple[str, str]:
    """A worker's log as (the learner's prints, the stack dump if it died)."""
    match = _STACK_DUMP.search(log)
    return (log[: match.start()], log[match.start() :]) if match else (log, "")
