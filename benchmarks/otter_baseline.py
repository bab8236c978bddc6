"""What otter-grader takes for the four classic checks alone. It needs the `benchmark` extra."""

import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from gptkata.grader.engine.kata import core_track

_OTTER = [sys.executable, "-m", "otter"]
_CHECKS = {
    "count": "assert sum(p.numel() for p in GPT(94, 64, 96, 4, 4).parameters()) == 462_720",
    "first_loss": "assert abs(next_token_loss(model(x), y).item() - math.log(94)) < 0.3",
    "mask": "assert torch.allclose(model(x)[:, :4], model(torch.cat([x[:, :4], y[:, 4:]], 1))[:, :4], atol=1e-5)",
    "overfit": "adam = torch.optim.AdamW(model.parameters(), 1e-2)\n"
    "    assert min(train_step(model, adam, x, y) for _ in range(60)) < 0.5",
}
_TEST = """from otter.test_files import test_case
OK_FORMAT = False
name = "{name}"

@test_case(points=1)
def test(GPT, next_token_loss, train_step):
    import math, torch
    torch.manual_seed(0)
    model, (x, y) = GPT(94, 8, 32, 2, 1), torch.randint(94, (2, 4, 8))
    {check}
"""


def _run(folder: Path, *arguments: str) -> str:
    done = subprocess.run([*_OTTER, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(f"otter failed. Is the `benchmark` extra installed?\n{done.stderr[-2000:]}")
    return done.stdout


def seconds_per_submission(folder: Path, submissions: int, jobs: int) -> float:
    """`otter run` grades one submission, so `jobs` of them are run side by side. Each is the solutions as one file."""
    (folder / "tests").mkdir(parents=True)
    for name, check in _CHECKS.items():
        (folder / "tests" / f"{name}.py").write_text(_TEST.format(name=name, check=check))
    steps = "\n".join(kata.solution.read_text() for kata in core_track())
    (folder / "answer.py").write_text(re.sub(r"(?m)^from step\d.*", "", steps))
    _run(folder, "generate", "--tests-dir", "tests")

    def grade(number: int) -> None:
        (folder / str(number)).mkdir()
        printed = _run(folder, "run", "answer.py", "--autograder", "autograder.zip", "--output-dir", str(number))
        if not re.search(r"Total Score: 4\.0* / 4", printed):
            raise click.ClickException(f"otter did not give the solutions full marks.\n{printed}")

    start = time.perf_counter()
    with ThreadPoolExecutor(jobs) as threads:
        list(threads.map(grade, range(submissions)))
    return (time.perf_counter() - start) / submissions
