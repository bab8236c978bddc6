"""Tells a long-lived host that the code it has loaded is no longer the code on disk."""

import os
import site
import sys
from importlib.util import find_spec

from gptkata.grader.engine.kata import KIT


def _stamp(path: str) -> tuple[str, int, int, int]:
    try:
        status = os.stat(path)
    except OSError:
        return path, 0, 0, 0
    return path, status.st_ino, status.st_size, status.st_mtime_ns


def fingerprint() -> list[tuple[str, int, int, int]]:
    """Covers the kit, torch and the interpreter. Installing any package changes a site folder's time."""
    torch = find_spec("torch")
    paths = [sys.executable, *site.getsitepackages(), site.getusersitepackages(), torch and torch.origin or ""]
    for part in ("grader", "solutions"):
        for folder, subfolders, files in os.walk(KIT / part):
            subfolders[:] = [name for name in subfolders if name != "__pycache__"]
            paths += [os.path.join(folder, name) for name in files]
    return [_stamp(path) for path in sorted(paths)]
