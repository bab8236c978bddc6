"""Times whole commands as ratios to `python -c "import torch"` in the same run. Needs Linux or macOS."""

import itertools
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click
import pexpect
import psutil

from gptkata.grader.engine.catalogue import Edits, apply_edits, mistakes_of
from gptkata.grader.engine.kata import Kata, core_track, find_kata
from gptkata.grader.modes.practice import workspace
from gptkata.grader.modes.practice.history import History

GPTKATA = str(Path(sys.executable).with_name("gptkata"))
PAUSE_SECONDS = 0.5  # far less than an edit takes; the background host prepares its next workers meanwhile
MISTAKES = (
    "targets-not-shifted fills-with-zero scale-by-width post-norm no-final-norm count-no-final-norm no-zero-grad"
    " context-not-cropped"
).split()
# No catalogue entry matches these, so the diagnosis tries everything it has.
UNKNOWN: dict[str, Edits] = {
    "step3": [("weights @ v", "weights @ v.sin()")],
    "step4": [("self.norm2(x)", "self.norm2(x).sin()")],
    "step5": [("self.norm(x)", "self.norm(x).sin()")],
}
PLAIN_TEST = """
import torch
from step3_attention import attention

def test_attention():
    q, k, v = torch.randn(3, 2, 5, 6)
    mask = torch.ones(5, 5, dtype=torch.bool).tril()
    expected = torch.nn.functional.scaled_dot_product_attention(q, k, v, mask)
    torch.testing.assert_close(attention(q, k, v, mask), expected)
"""
_edit_numbers = itertools.count()


@dataclass
class Case:
    name: str
    limit: float | None  # in torch imports
    seconds: Callable[[], float]


def save(kata: Kata, edits: Edits = (), padding: str = "") -> None:
    """Each save has content that the grader has not seen."""
    source = apply_edits(kata.solution.read_text(), edits)
    Path(kata.file).write_text(f"{source}{padding}# edit {next(_edit_numbers)}\n")


def timed(*command: str, status: int = 0) -> float:
    time.sleep(PAUSE_SECONDS)
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True)
    seconds = time.perf_counter() - start
    if done.returncode != status:
        raise click.ClickException(f"{command} exited with {done.returncode}:\n{done.stdout!r}\n{done.stderr!r}")
    return seconds


def check_after_edit(kata: Kata, arguments: list[str], edits: Edits = (), padding: str = "") -> float:
    save(kata, edits, padding)
    seconds = timed(GPTKATA, "check", *arguments, status=1 if edits else 0)
    save(kata)
    return seconds


def save_to_result() -> float:
    step3 = find_kata("step3")
    save(step3, UNKNOWN["step3"])
    with pexpect.spawn(GPTKATA, ["watch", "step3"], env=os.environ | {"NO_COLOR": "1"}, encoding="utf-8") as screen:
        screen.expect_exact("[q]uit")
        time.sleep(PAUSE_SECONDS)
        start = time.perf_counter()
        save(step3)
        screen.expect(r"step3  attention +(\d+) of \1")
        return time.perf_counter() - start


def interview(round: str, phase: str) -> float:
    """Time `start` or `submit`. A build round is handed in solved, and a debug round with every part touched."""
    folder = Path(tempfile.mkdtemp(dir="."))
    options = ["--dir", str(folder)]
    plan = ["--round", round, "--seed", str(next(_edit_numbers)), *["--preset", "track"] * (round == "build")]
    seconds = {"start": timed(GPTKATA, "interview", "start", *plan, *options)}
    for path in folder.glob("step*.py"):
        path.write_text(Path(path.name).read_text())
    for path in folder.glob("gpt.py"):
        path.write_text(re.sub(r"(?m)^( +)return ", r"\1assert True\n\1return ", path.read_text()))
    seconds["submit"] = timed(GPTKATA, "interview", "submit", *options)
    return seconds[phase]


def cases() -> Iterator[Case]:
    step3 = find_kata("step3")
    Path("test_plain.py").write_text(PLAIN_TEST)
    plain = [sys.executable, "-m", "pytest", "--noconftest", "test_plain.py"]
    yield Case("plain pytest, one attention test", None, partial(timed, *plain))
    yield Case("cold check step3", 1.3, partial(check_after_edit, step3, ["step3", "--cold"]))
    yield Case("cold check, all eight", 2.5, partial(check_after_edit, step3, ["--cold"]))
    yield Case("warm check, all eight", 0.6, partial(check_after_edit, step3, []))
    for kata, mistake in zip(core_track(), MISTAKES, strict=True):
        check, targeted = partial(check_after_edit, kata, [kata.id]), kata is step3
        yield Case(f"warm check {kata.id}, passing", 0.15 if targeted else None, check)
        edits = mistakes_of(kata)[mistake].edits
        yield Case(f"warm check {kata.id}, {mistake}", 0.25 if targeted else None, partial(check, edits))
        if kata.id in UNKNOWN:
            yield Case(
                f"warm check {kata.id}, unknown mistake", 0.25 if targeted else None, partial(check, UNKNOWN[kata.id])
            )
    two = [edit for name in ("no-mask", "scale-by-width") for edit in mistakes_of(step3)[name].forms[-1]]
    yield Case("warm check step3, two mistakes", 0.25, partial(check_after_edit, step3, ["step3"], two))
    yield Case("save to result in watch", 0.15, save_to_result)
    for arguments in (["--help"], ["list"], ["hint", "step3"], ["show", "step3"]):
        yield Case(" ".join(arguments), 0.1, partial(timed, GPTKATA, *arguments))
    for round, phase in itertools.product(("build", "debug", "oral"), ("start", "submit")):
        yield Case(f"interview {phase}, {round} round", 1, partial(interview, round, phase))

    helpers = "".join(f"def helper{number}(x):\n    return x + {number}\n\n\n" for number in range(100))
    yield Case(
        "warm check step3, file 10 times as long", None, partial(check_after_edit, step3, ["step3"], (), helpers)
    )
    history = History(Path())
    details = history.events("check")[-1].details
    for number in range(625):
        history.add("check", {kata.id: details | {"digest": f"{number:064}"} for kata in core_track()})
    yield Case("list, 5,000 checks on record", None, partial(timed, GPTKATA, "list"))


def largest_process_megabytes() -> float:
    """Sampled during a cold check of the whole track, and from the background host after all the runs above."""
    sizes = [0]
    host = psutil.Process(int(subprocess.check_output([GPTKATA, "server"]).split()[1]))
    with psutil.Popen([GPTKATA, "check", "--cold"], stdout=subprocess.DEVNULL) as command:
        while command.poll() is None:
            try:
                sizes += [each.memory_info().rss for top in (command, host) for each in (top, *top.children(True))]
            except psutil.NoSuchProcess:
                continue
    return max(sizes) / 1e6


@contextmanager
def own_workspace() -> Iterator[None]:
    """Makes a solved workspace the current folder, with a background host of its own that is warm."""
    with tempfile.TemporaryDirectory(prefix="gk") as folder:
        os.environ.pop("CI", None)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed kit has its bytecode
        os.environ["XDG_RUNTIME_DIR"] = os.environ["GPTKATA_HOME"] = folder
        os.chdir(folder)
        workspace.create(Path())
        for kata in core_track():
            save(kata)
        try:
            timed(GPTKATA, "check")
            yield
        finally:
            subprocess.run([GPTKATA, "server", "stop"], stdout=subprocess.DEVNULL)


def torch_import_seconds(runs: int) -> float:
    unit = statistics.median(timed(sys.executable, "-c", "import torch") for _ in range(runs))
    click.echo(f"import torch takes {unit:.3f} s")
    return unit


def print_cases(to_time: Iterable[Case], runs: int, only: str) -> None:
    unit = torch_import_seconds(runs)
    click.echo(f"{'':44}     ms  ratio  limit")
    for case in (case for case in to_time if only in case.name):
        seconds = statistics.median(case.seconds() for _ in range(runs))
        verdict = f"{case.limit:5}{'  MISSED' * (seconds / unit > case.limit)}" if case.limit else ""
        click.echo(f"{case.name:44} {seconds * 1000:6.0f} {seconds / unit:6.3f}  {verdict}")


@click.command()
@click.option("--runs", default=7, help="Each figure is the median of this many.")
@click.option("--only", default="", help="Time only the cases whose name holds this text.")
def main(runs: int, only: str) -> None:
    with own_workspace():
        print_cases(cases(), runs, only)
        click.echo(f"largest process: {largest_process_megabytes():.0f} MB (limit 400)")


if __name__ == "__main__":
    main()
