"""Grades right answers and catalogued mistakes under many seeds, and counts the verdicts that flip."""

import itertools
import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from gptkata.grader.engine.catalogue import apply_edits, mistakes_of
from gptkata.grader.engine.client import PrivateHost
from gptkata.grader.engine.kata import KIT, core_track
from gptkata.grader.engine.request import Request
from gptkata.grader.engine.submission import Submission

Case = tuple[str, Request, str | None]  # a label, what to grade, and the mistake in it


def files_in(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("*.py")}


def cases(seeds: int, wrong_per_seed: int) -> Iterator[Case]:
    """For each seed: the solutions, the next of the other complete answers, and the next few mistakes."""
    solutions, track = files_in(KIT / "solutions"), core_track()
    others = sorted((KIT / "tests" / "answers" / "right").iterdir())
    complete = itertools.cycle(folder for folder in others if all((folder / kata.file).exists() for kata in track))
    forms = itertools.cycle((k, m, form) for k in track for m in mistakes_of(k).values() for form in m.forms)
    for seed in range(seeds):
        for folder in (KIT / "solutions", next(complete)):
            yield folder.name, Request([kata.id for kata in track], Submission(files_in(folder)), seed), None
        for kata, mistake, form in itertools.islice(forms, wrong_per_seed):
            source = apply_edits(solutions[kata.file].decode(), form).encode()
            yield mistake.id, Request([kata.id], Submission(solutions | {kata.file: source}), seed), mistake.id


def tally(share: list[Case]) -> Counter[str]:
    counts = Counter[str]()
    with PrivateHost(spares=1) as host:
        for label, request, mistake in share:
            for step in host.grade(request).steps:
                counts["wrong answers" if mistake else "right answers"] += 1
                if (step.status == "pass") == bool(mistake):
                    problem = "flipped"
                elif mistake and list(step.mistakes) != [mistake]:
                    problem = "misnamed" if step.mistakes else "unnamed"
                else:
                    continue
                counts[problem] += 1
                click.echo(f"{problem}: {label} {step.id} --seed {request.seed} {list(step.mistakes)}")
    return counts


@click.command()
@click.option("--seeds", default=200)
@click.option("--wrong-per-seed", default=12, help="How many of the catalogue's edits each seed gets, in rotation.")
def main(seeds: int, wrong_per_seed: int) -> None:
    everything, cores = list(cases(seeds, wrong_per_seed)), os.cpu_count() or 1
    with ThreadPoolExecutor(cores) as threads:
        counts = sum(threads.map(tally, [everything[start::cores] for start in range(cores)]), Counter[str]())
    for name in ("right answers", "wrong answers", "flipped", "misnamed", "unnamed"):
        click.echo(f"{name}: {counts[name]}")
    raise SystemExit(bool(counts["flipped"] or counts["misnamed"]))


if __name__ == "__main__":
    main()
