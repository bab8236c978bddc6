"""Times `gptkata audit` as ratios to `python -c "import torch"` in the same run. Needs Linux or macOS."""

import tomllib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

from gptkata.benchmarks.run import GPTKATA, Case, own_workspace, print_cases, timed

FILES = Path(__file__).resolve().parents[1] / "tests" / "audit_files"
WARM_LIMIT = 1.5


def cases() -> Iterator[Case]:
    for name, faults in tomllib.loads((FILES / "expected.toml").read_text()).items():
        audit = partial(timed, GPTKATA, "audit", str(FILES / name), status=1 if faults else 0)
        yield Case(f"warm audit, {Path(name).name}", WARM_LIMIT, audit)
    lecture = FILES / "lecture_globals.py"
    yield Case("cold audit", None, partial(timed, GPTKATA, "audit", str(lecture), "--cold"))
    for times in (10, 100):
        helpers = "".join(f"\n\ndef helper{number}(x):\n    return x + {number}\n" for number in range(25 * times))
        Path(f"long{times}.py").write_text(lecture.read_text() + helpers)
        yield Case(f"warm audit, file {times} times as long", None, partial(timed, GPTKATA, "audit", f"long{times}.py"))


@click.command()
@click.option("--runs", default=5, help="Each figure is the median of this many.")
@click.option("--only", default="", help="Time only the cases whose name holds this text.")
def main(runs: int, only: str) -> None:
    with own_workspace():
        print_cases(cases(), runs, only)


if __name__ == "__main__":
    main()
