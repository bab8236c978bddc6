"""What `train`, `sample`, `lab`, `params` and `gpt2` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

lazy from gptkata.grader.modes.interview import RECORD
lazy from gptkata.grader.modes.interview.record import Interview
lazy from gptkata.grader.modes.practice.workspace import find_or_here
lazy from gptkata.grader.results import UsageProblem

PRESET_NAMES = ("docs", "phrase", "words")
SEED = click.IntRange(0, 2**63 - 1)
STEPS = click.IntRange(1, 1_000_000)
_SIZES = {
    "--context": ("T, the tokens that the model sees at once.", 10**9),
    "--width": ("d, the size of a token's vector.", 10**6),
    "--heads": ("h, which must divide the width.", 10**6),
    "--layers": ("L, the number of blocks.", 1000),
}

checkpoint_option = click.option(
    "--checkpoint",
    type=click.Path(dir_okay=False, path_type=Path),
    help="In place of gptkata-runs/checkpoint.safetensors in the workspace.",
)
weights_option = click.option(
    "--weights",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with GPT-2's files, in place of the download.",
)
device_option = click.option("--device", default="cpu", show_default=True, help="Such as cuda, cuda:1 or mps.")


def size_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for name, (meaning, most) in reversed(_SIZES.items()):
        command = click.option(name, type=click.IntRange(1, most), metavar="N", help=meaning)(command)
    return command


def home(given: Path | None) -> Path:
    """The workspace, or else the current folder: these commands work before any step is written."""
    folder = find_or_here(given).resolve()
    if (folder / RECORD).is_file():
        if Interview(folder).is_open:  # saying whose parts run would be a check that the interview does not count
            raise UsageProblem("This waits for the end of the interview. `gptkata interview submit` ends it.")
    return folder


def check_output(option: str, path: Path, suffix: str) -> None:
    """Before the work starts, and so that a slip can't overwrite a text or a step."""
    if path.suffix.lower() != suffix:
        raise click.UsageError(f"{option} needs a name that ends in {suffix}, not {path.name}.")
    if not path.parent.is_dir():
        raise click.UsageError(f"{option} can't be written, because there is no folder {path.parent}.")
