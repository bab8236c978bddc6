"""A run as one safetensors file, which is replaced whole or not at all. No torch."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file
lazy from filelock import FileLock, Timeout

from gptkata.grader.modes.training.presets import Plan
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.training import Milestone, Owners

FORMAT = 1
Arrays = dict[str, np.ndarray]


class Damaged(UsageProblem):
    """Unlike another program's weights, or a newer gptkata's, such a file may be written over."""


@dataclass
class Checkpoint:
    plan: Plan
    symbols: list[str]
    text_digest: str
    uses: Owners
    milestone: Milestone
    arrays: Arrays  # losses, fingerprint, and model/, means/ and squares/ before each weight's name

    def group(self, name: str) -> Arrays:
        return {key.partition("/")[2]: array for key, array in self.arrays.items() if key.startswith(f"{name}/")}


def _checksum(about: str, arrays: Arrays) -> str:
    digest = hashlib.sha256(about.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def previous(path: Path) -> Path:
    """Where the run before is kept."""
    return path.with_stem(f"{path.stem}-previous")


def read(path: Path) -> Checkpoint:
    if not path.is_file():
        raise UsageProblem(f"There is no checkpoint at {path}. `gptkata train` makes one.")
    advice = f", or use the run before it with --checkpoint {previous(path)}" * previous(path).is_file()
    damaged = Damaged(f"The checkpoint {path} is damaged. Train again{advice}.")
    try:
        with safe_open(path, "numpy") as file:
            header = file.metadata() or {}
            if "gptkata_format" not in header:
                raise UsageProblem(f"{path} is not from `gptkata train`. Move it, or name another --checkpoint.")
            if int(header["gptkata_format"]) > FORMAT:
                raise UsageProblem(f"The checkpoint {path} is from a newer gptkata. Upgrade to use it.")
            arrays = {name: file.get_tensor(name) for name in file.keys()}
        if header["checksum"] != _checksum(header["about"], arrays):
            raise damaged
        about = json.loads(header["about"])
        about |= {"plan": Plan.from_dict(about["plan"]), "milestone": Milestone(**about["milestone"])}
        return Checkpoint(**about, arrays=arrays)
    except SafetensorError, KeyError, TypeError, ValueError:
        raise damaged from None


def _is_sound(path: Path) -> bool:
    try:
        return bool(read(path))
    except Damaged:
        return False


def check_replaceable(path: Path) -> None:
    if path.exists():
        with suppress(Damaged):
            read(path)


def write(path: Path, checkpoint: Checkpoint, is_another_run: bool) -> None:
    """With `is_another_run`, what is at `path` is kept, unless it is damaged and would push out a sound one."""
    plain = {"plan": asdict(checkpoint.plan), "milestone": asdict(checkpoint.milestone)}
    about = json.dumps({name: value for name, value in vars(checkpoint).items() if name != "arrays"} | plain)
    header = {"gptkata_format": str(FORMAT), "about": about, "checksum": _checksum(about, checkpoint.arrays)}
    draft = path.with_name(f".{path.name}.partial")
    try:
        save_file(checkpoint.arrays, draft, header)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if is_another_run and path.exists() and (not previous(path).exists() or _is_sound(path)):
            path.replace(previous(path))
        draft.replace(path)
    except SafetensorError as error:
        raise UsageProblem(f"The checkpoint could not be written, so {path} is as it was. {error}") from None
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def reserved(path: Path) -> Iterator[None]:
    """Two runs that shared a file would overwrite each other. This also finds an unwritable folder at the start."""
    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise UsageProblem(f"Another run is writing {path}. Wait for it, or give this one --checkpoint.") from None
    try:
        yield
    finally:
        lock.release()
