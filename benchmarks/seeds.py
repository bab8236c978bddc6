"""Grades every kata's right answers and catalogued mistakes under many seeds, and counts the verdicts that flip."""

import itertools
import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import click

from gptkata.grader.engine.client import PrivateHost
from gptkata.grader.engine.kata import EVERYTHING, Kata, katas_named
from gptkata.grader.modes.proving.cases import Case, cases_of


def trials(kata: Kata, seeds: int, wrong_per_seed: int) -> Iterator[tuple[Case, int]]:
    """For each seed: the solution, the next of the other right answers, and the next few mistakes."""
    cases = cases_of(kata)
    for kind, count in (("solution", 1), ("right", 1), ("mistake", wrong_per_seed)):
        rotation = itertools.cycle([case for case in cases if case.kind == kind])
        yield from ((case, seed) for seed in range(seeds) for case in itertools.islice(rotation, count))


def tally(share: list[tuple[Case, int]]) -> Counter[str]:
    counts = Counter[str]()
    with PrivateHost(spares=1) as host:
        for case, seed in share:
            step = host.grade(case.request(seed)).steps[0]
            counts["wrong answers" if case.mistake else "right answers"] += 1
            if case.objection(step):
                is_caught = case.mistake and step.status != "pass"
                problem = ("misnamed" if step.mistakes else "unnamed") if is_caught else "flipped"
                counts[problem] += 1
                click.echo(f"{problem}: {case.label} {step.id} --seed {seed} {list(step.mistakes)}")
    return counts


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--seeds", default=200)
@click.option("--wrong-per-seed", default=2, help="How many of each kata's mistakes a seed gets, in rotation.")
def main(names: tuple[str, ...], seeds: int, wrong_per_seed: int) -> None:
    """A NAME is a kata or a group. By default, all."""
    katas, cores = katas_named(names or [EVERYTHING]), os.cpu_count() or 1
    everything = [trial for kata in katas for trial in trials(kata, seeds, wrong_per_seed)]
    with ThreadPoolExecutor(cores) as threads:
        counts = sum(threads.map(tally, [everything[start::cores] for start in range(cores)]), Counter[str]())
    click.echo(f"katas: {len(katas)}")
    for name in ("right answers", "wrong answers", "flipped", "misnamed", "unnamed"):
        click.echo(f"{name}: {counts[name]}")
    raise SystemExit(bool(counts["flipped"] or counts["misnamed"]))


if __name__ == "__main__":
    main()
