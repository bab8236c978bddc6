"""Runs one scenario in the foreground, unconfined, so that a debugger has the terminal."""

import bdb
import io
import os
import pdb
import sys
import traceback
from pathlib import Path
from types import TracebackType

from gptkata.grader.engine.worker import modules, wire  # noqa: F401 (a scenario may name one of its probes)
from gptkata.grader.engine.worker.answer import Answer


def _own_frames(error: BaseException, workspace: Path) -> TracebackType | None:
    """The traceback cut down to the learner's files, so that pdb opens on their line."""
    entries, entry = [], error.__traceback__
    while entry:
        path = Path(entry.tb_frame.f_code.co_filename)
        if path.is_relative_to(workspace) and not path.is_relative_to(sys.prefix):
            entries.append(entry)
        entry = entry.tb_next
    own = None
    for entry in reversed(entries):
        own = TracebackType(own, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return own


def main(scenario: Path, workspace: Path) -> None:
    job, order = wire.receive(io.BytesIO(scenario.read_bytes()))
    os.chdir(workspace)
    answer = Answer(job, workspace, scenario.parent)
    try:
        answer.load()
        if order:
            answer.run(order)
    except bdb.BdbQuit, KeyboardInterrupt:
        return
    except Exception as error:
        frames = _own_frames(error, workspace)
        print("".join(traceback.format_exception(type(error), error, frames, chain=False)))
        if frames:
            print("Post-mortem: `p x.shape` prints a value, `u` goes up a call, `q` quits.")
            pdb.post_mortem(frames)
    else:
        print("The scenario ran to its end. To stop inside it, put `breakpoint()` on a line of your own.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
