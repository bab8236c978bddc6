"""The self-check's findings, as text for a terminal and as JSON."""

from typing import Any

from gptkata.grader.reports.as_json import SCHEMA
from gptkata.grader.reports.terminal import mark, style, wrap
from gptkata.grader.results.proof import Point, Proof


def _status(point: Point) -> str:
    return "fail" if point.objections else "pass" if point.tried else "skip"


def render_proof(proof: Proof) -> str:
    lines = [style(f"{proof.id}: {'proved' if proof.holds else 'not proved'}", bold=True)]
    for point in proof.points:
        count = {0: " (none to try)", 1: ""}.get(point.tried, f" ({point.tried} runs)")
        lines.append(f"  {mark(_status(point))} {point.name}{style(count, dim=True)}")
        lines += [wrap(objection, 6) for objection in point.objections]
    return "\n".join(lines)


def proofs_as_json(proofs: list[Proof], seeds: int) -> dict[str, Any]:
    exercises = [
        {
            "id": proof.id,
            "status": "pass" if proof.holds else "fail",
            "points": [vars(point) | {"status": _status(point)} for point in proof.points],
        }
        for proof in proofs
    ]
    return {"schema": SCHEMA, "seeds": seeds, "exercises": exercises}
