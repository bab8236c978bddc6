"""What a test run by root needs in order to run Python as somebody else."""

import os
import shutil
import stat
import sys
import sysconfig
from pathlib import Path

import pytest

from gptkata.grader.engine.kata import KIT

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
ORDINARY_USER = 54321


def _is_open_to_all(path):
    folders = [Path(path), *Path(path).parents, *Path(path).resolve().parents]
    return all(folder.stat().st_mode & stat.S_IXOTH for folder in folders)


def python_for_anybody(folder):
    """This Python with this environment's packages, copied out of root's home if it lies there."""
    packages, library = sysconfig.get_path("purelib"), Path(sysconfig.get_path("stdlib"))
    if not (_is_open_to_all(packages) and _is_open_to_all(KIT)):
        pytest.skip("the checkout is closed to other users")
    if _is_open_to_all(library):
        return Path(sys.executable)
    unneeded = shutil.ignore_patterns("site-packages", "test", "*.opt-?.pyc", "*.a", "idlelib")
    shutil.copytree(library, folder / "lib" / library.name, ignore=unneeded)
    (folder / "lib" / library.name / "site-packages").symlink_to(packages)
    for shared in library.parent.glob("*.so*"):
        shutil.copy(shared, folder / "lib", follow_symlinks=False)
    (folder / "bin").mkdir()
    program = shutil.copy(sys.executable, folder / "bin")
    script = folder / "python"
    script.write_text(f'#!/bin/sh\nLD_LIBRARY_PATH="{folder}/lib" exec "{program}" "$@"\n')
    script.chmod(0o755)
    return script
