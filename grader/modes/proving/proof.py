"""Puts a kata through all its cases and requirements."""

import re

from gptkata.grader.engine.kata import Kata
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.modes.proving.cases import Case, Kind, cases_of, solution_case
from gptkata.grader.modes.proving.materials import requirements_of
from gptkata.grader.results import GraderFault, UsageProblem
from gptkata.grader.results.proof import Point, Proof

_POINTS: dict[Kind, str] = {
    "solution": "the solution passes",
    "stub": "the stub counts as not written",
    "right": "each other right answer passes",
    "mistake": "each mistake is caught, and named as itself",
}


def _blame(case: Case, fault: GraderFault) -> UsageProblem:
    """The last line of the kata's own files that the traceback went through, and the error that ended it."""
    text, folder = str(fault), case.kata.folder
    frames = re.findall(rf'File "({re.escape(str(folder))}[^"]+|{case.kata.file})", line (\d+)', text)
    file, line = frames[-1] if frames else (folder / "checks.py", "")
    place = f"{case.kata.solution if file == case.kata.file else file}{f', line {line}' * bool(line)}"
    error = re.sub(r'(?s)\ATraceback.*\n  File "[^\n]*(\n    [^\n]*)*\n', "", text).strip()
    return UsageProblem(f"{place}: {error}\nThat stopped the grading of {case.label}.")


def objection_to(case: Case, seed: int, grade: Grade) -> str | None:
    """Where a private kata's own code breaks the judge, that is its author's to put right."""
    try:
        found = case.objection(grade(case.request(seed)).steps[0])
    except GraderFault as fault:
        if case.kata.is_private:
            raise _blame(case, fault) from None
        raise
    return found and f"{case.label}, with seed {seed}: {found}"


def require_gradable(kata: Kata, grade: Grade) -> None:
    """The least that a class needs of a private kata: its checks run, and pass its own solution."""
    if objection := objection_to(solution_case(kata), 0, grade):
        raise UsageProblem(f"{kata.folder}: {objection}\n`gptkata prove` says more.")


def prove(kata: Kata, seeds: int, grade: Grade) -> Proof:
    """A case is reported for the first seed on which it goes wrong."""
    points, cases = [], cases_of(kata)
    for kind, name in _POINTS.items():
        points.append(point := Point(name))
        for case in (case for case in cases if case.kind == kind):
            for seed in range(seeds):
                point.tried += 1
                if objection := objection_to(case, seed, grade):
                    point.objections.append(objection)
                    break
        if kind == "solution" and point.objections:
            break  # every other case would only repeat it
    points += [Point(str(requirement.__doc__), 1, list(requirement(kata))) for requirement in requirements_of(kata)]
    return Proof(kata.id, points)
