"""Times `gptkata grade` for each submission, as a ratio to `python -c "import torch"` in the same run. Needs Linux."""

import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import click
import psutil

from gptkata.benchmarks import otter_baseline
from gptkata.benchmarks.made_up_class import submission
from gptkata.benchmarks.run import GPTKATA, timed
from gptkata.grader.modes.classroom.graders import usual_jobs

LIMIT = 0.4  # torch imports for each submission


def write_canvas_download(path: Path, size: int) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as download:
        for number in range(size):
            for place, (name, content) in enumerate(submission(number).items()):
                download.writestr(f"student{number}_{1000 + number}_{100 * number + place}_{name}", content)


def seconds_and_megabytes(*command: str | Path) -> tuple[float, float]:
    """Memory is the peak of samples over all its processes, with shared pages counted once."""
    start, sizes = time.perf_counter(), [0]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            sizes.append(0)
            with contextlib.suppress(psutil.NoSuchProcess):
                for each in (process, *process.children(recursive=True)):
                    with contextlib.suppress(psutil.NoSuchProcess):
                        sizes[-1] += each.memory_full_info().pss
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(1)
    if process.returncode:
        raise click.ClickException(f"{command} exited with {process.returncode}.")
    return time.perf_counter() - start, max(sizes) / 1e6


@click.command()
@click.argument("sizes", metavar="[SIZE]...", nargs=-1, type=int)
@click.option("--otter", default=0, help="Also time otter-grader, on this many submissions.")
@click.option("--keep", type=click.Path(path_type=Path), help="A new folder for the results, to look at afterwards.")
def main(sizes: tuple[int, ...], otter: int, keep: Path | None) -> None:
    """By default, a class of 200."""
    unit = statistics.median(timed(sys.executable, "-c", "import torch") for _ in range(7))
    click.echo(f"import torch takes {unit:.3f} s\n{'':24} seconds  ratio each      MB")
    with tempfile.TemporaryDirectory(prefix="gk") as temporary:
        folder = keep or Path(temporary)
        folder.mkdir(exist_ok=not keep)
        for size in sizes or [200]:
            download, out = folder / f"{size}.zip", folder / str(size)
            write_canvas_download(download, size)
            for name in (f"class of {size}", "again, unchanged"):
                seconds, megabytes = seconds_and_megabytes(GPTKATA, "grade", download, "--out", out)
                ratio = seconds / size / unit
                click.echo(f"{name:24} {seconds:7.1f} {ratio:11.3f} {megabytes:7.0f}{'  MISSED' * (ratio > LIMIT)}")
            scores = [student["score"] for student in json.loads((out / "grades.json").read_bytes())["students"]]
            if len(scores) != size or None in scores or scores.count(80) != (size + 1) // 2:
                raise click.ClickException("The marks are not those that this class should get.")
        if otter:
            each = otter_baseline.seconds_per_submission(folder / "otter", otter, usual_jobs())
            click.echo(f"{f'otter run, {otter} times':24} {each * otter:7.1f} {each / unit:11.3f}")


if __name__ == "__main__":
    main()
