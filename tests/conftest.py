import shutil
import tempfile
from pathlib import Path

import pytest
from other_users import python_for_anybody
from support import gptkata, write_workspace

from gptkata.grader.engine.client import PrivateHost
from gptkata.grader.engine.request import Limits, Request
from gptkata.grader.engine.submission import Submission


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="also run the cases that CI has no time for")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("thorough"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("thorough")])
        items[:] = [item for item in items if not item.get_closest_marker("thorough")]


@pytest.fixture(scope="session")
def host():
    with PrivateHost() as host:
        yield host


@pytest.fixture
def grade(host):
    """grade("step3", files) gives that step's result. `files` maps names to text or bytes."""

    def grade(step, files, seed=1, **limits):
        files = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
        return host.grade(Request([step], Submission(files), seed, Limits(**limits))).steps[0]

    return grade


@pytest.fixture(scope="session", autouse=True)
def own_background_host():
    """Commands under test use a background host of their own, and never the developer's."""
    runtime = tempfile.mkdtemp(prefix="gk")  # short, because a socket's path must be
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_RUNTIME_DIR", runtime)
        patch.setenv("GPTKATA_HOME", runtime)
        patch.delenv("CI", raising=False)
        patch.delenv("NO_COLOR", raising=False)
        yield
        gptkata("server", "stop")
    shutil.rmtree(runtime)


@pytest.fixture
def workspace(tmp_path):
    """A workspace of stubs, at a path with a space and an accent."""
    return write_workspace(tmp_path / "my café")


def _open_folder():
    with tempfile.TemporaryDirectory(prefix="gk") as name:
        Path(name).chmod(0o755)
        yield Path(name)


open_folder = pytest.fixture(_open_folder)  # like tmp_path, but other users can enter it


@pytest.fixture(scope="session")
def open_python():
    for folder in _open_folder():
        yield python_for_anybody(folder)
