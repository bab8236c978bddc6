"""Running a step's failing scenario under the learner's own terminal."""

import base64
import signal
import subprocess
import sys
import tempfile
from pathlib import Path


def replay_in_foreground(folder: Path, scenario: str) -> None:
    with tempfile.TemporaryDirectory(prefix="gptkata-") as scratch:
        path = Path(scratch, "scenario")
        path.write_bytes(base64.b64decode(scenario))
        command = [sys.executable, "-P", "-m", "gptkata.grader.engine.worker.debug", str(path), str(folder)]
        with subprocess.Popen(command) as child:
            previous = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C belongs to the debugger
            child.wait()
            signal.signal(signal.SIGINT, previous)
