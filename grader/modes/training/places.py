"""Where checkpoints and lab pages go. No torch."""

from pathlib import Path

from gptkata.grader.modes.practice.workspace import write_new

# Not in the workspace's state folder: making that would turn any folder into a workspace.
RUNS_FOLDER = "gptkata-runs"


def last_checkpoint(folder: Path) -> Path:
    return folder / RUNS_FOLDER / "checkpoint.safetensors"


def lab_page(folder: Path, name: str) -> Path:
    return folder / RUNS_FOLDER / f"lab-{name}.html"


def make_runs_folder(folder: Path) -> None:
    (folder / RUNS_FOLDER).mkdir(exist_ok=True)
    write_new(folder / RUNS_FOLDER / ".gitignore", b"*\n")
