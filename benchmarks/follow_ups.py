"""Times a warm check of every kata as a ratio to `python -c "import torch"` in the same run. Needs Linux or macOS.

Each is checked right, with the slowest mistake in its catalogue, and with the slowest of some bugs from outside it.
"""

import ast
import statistics
import time
from collections.abc import Iterable, Iterator

import click

from gptkata.benchmarks.run import check_after_edit, own_workspace, torch_import_seconds
from gptkata.grader.engine.catalogue import Edits, mistakes_of
from gptkata.grader.engine.client import PrivateHost
from gptkata.grader.engine.kata import EVERYTHING, Kata, katas_named
from gptkata.grader.modes.proving.cases import solution_case

LIMIT = 0.3  # in torch imports
SKEW = """

def skewed(value):
    if isinstance(value, dict):
        return {key: skewed(each) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(skewed, value))
    if isinstance(value, str):
        return value[::-1]
    if isinstance(value, int):
        return value ^ 1
    if isinstance(value, float):
        return value * 1.37
    if hasattr(value, "is_floating_point") and value.is_floating_point():
        return value * 1.37 + 0.1 * value.nan_to_num().sin()
    for weight in value.parameters() if hasattr(value, "parameters") else ():
        weight.data = skewed(weight.data)
    return value.roll(1, -1) if getattr(value, "ndim", 0) else value
"""


def unknown_bugs(kata: Kata) -> Iterator[tuple[str, Edits]]:
    """The solution with one `return` or `+=` skewed in a way that nobody would write, for each in turn."""
    source = kata.solution.read_text()
    tree = ast.parse(source)
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Return | ast.AugAssign) and (value := node.value):
            node.value = ast.Call(ast.Name("skewed"), [value], [])
            yield f"line {node.lineno}", [(source, ast.unparse(tree) + SKEW)]
            node.value = value


def slowest(host: PrivateHost, kata: Kata, bugs: Iterable[tuple[str, Edits]]) -> tuple[str, Edits]:
    """Of those that fail."""
    found = []
    for label, edits in bugs:
        start = time.perf_counter()
        step = host.grade(solution_case(kata, edits).request(0)).steps[0]
        if step.status == "fail":
            found.append((time.perf_counter() - start, label, edits))
    if not found:
        raise click.ClickException(f"{kata.id}: no bug fails.")
    return max(found)[1:]


def answers(host: PrivateHost, kata: Kata) -> list[tuple[str, Edits]]:
    catalogued = [(name, mistake.edits) for name, mistake in mistakes_of(kata).items()]
    return [("", []), slowest(host, kata, catalogued), slowest(host, kata, unknown_bugs(kata))]


def report(to_time: dict[Kata, list[tuple[str, Edits]]], runs: int) -> list[float]:
    """Prints a row for each kata, and returns all the ratios."""
    unit = torch_import_seconds(runs)
    click.echo(f"{'':24}   right mistake unknown")
    everything = []
    for kata, three in to_time.items():
        ratios = [
            statistics.median(check_after_edit(kata, [kata.id], edits) for _ in range(runs)) / unit
            for _, edits in three
        ]
        figures, bugs = "".join(f"{ratio:8.3f}" for ratio in ratios), ", ".join(label for label, _ in three[1:])
        click.echo(f"{kata.id:24}{figures}  {bugs}{'  MISSED' * (max(ratios) > LIMIT)}")
        everything += ratios
    return everything


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--runs", default=3, help="Each figure is the median of this many.")
def main(names: tuple[str, ...], runs: int) -> None:
    """A NAME is a kata or a group. By default, all. The exit status is 1 if a check is over the limit."""
    with PrivateHost(spares=1) as host:
        to_time = {kata: answers(host, kata) for kata in katas_named(names or [EVERYTHING])}
    with own_workspace():
        ratios = report(to_time, runs)
    missed = sum(ratio > LIMIT for ratio in ratios)
    click.echo(f"median {statistics.median(ratios):.3f}, worst {max(ratios):.3f}, {missed} over the limit of {LIMIT}")
    raise SystemExit(bool(missed))


if __name__ == "__main__":
    main()
