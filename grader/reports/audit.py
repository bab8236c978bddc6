"""An audit for the terminal, as JSON and as a page."""

from dataclasses import asdict
from typing import Any

from gptkata.grader.reports.as_json import SCHEMA
from gptkata.grader.reports.terminal import as_text, check_line, style, wrap
from gptkata.grader.results import Picture
from gptkata.grader.results.audit import Audit, AuditCheck, Fault
lazy from gptkata.grader.reports.html import render

_MARKED_AS = {"pass": "pass", "fail": "fail", "unchecked": "skip"}


def _counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"


def tally(audit: Audit) -> str:
    if audit.problem:
        return "No model could be built"
    passed = sum(check.status == "pass" for check in audit.checks)
    unchecked = f", {len(audit.unchecked)} could not be made" * bool(audit.unchecked)
    return (
        f"{_counted(len(audit.faults), 'fault').capitalize()}: {passed} of {len(audit.checks)} checks pass{unchecked}"
    )


def location(fault: Fault) -> str:
    """In the form that `wrap` and the pages show as code."""
    if not fault.place:
        return f"  in {fault.module}" if fault.module else ""
    return f"  {fault.place}{f', in {fault.module}' * bool(fault.module)}\n    {fault.place.code}"


def _parameters_title(audit: Audit) -> str:
    tying = {True: ", with the head tied to the token table", False: ", with an untied head", None: ""}[audit.tied]
    return f"{sum(audit.parameters.values()):,} parameters as audited{tying}"


def _check_lines(check: AuditCheck) -> list[str]:
    lines = [check_line(_MARKED_AS[check.status], check.name, check.measured)]
    for fault in check.faults:
        lines.append(style(wrap(f"Fault: {fault.title}", 6), fg="red", bold=True))
        lines.append(wrap(f"{fault.why}\n{fault.seen}\n{location(fault)}".rstrip(), 6))
    return lines + [wrap(check.reason, 6)] * bool(check.reason and not check.faults)


def render_audit(audit: Audit) -> str:
    lines = [style(wrap(f"{audit.file}: {audit.built_as}"), bold=True)]
    lines += [style(wrap(choice, 2), dim=True) for choice in audit.choices]
    lines += ["", *(line for check in audit.checks if check.status != "unchecked" for line in _check_lines(check))]
    if audit.unchecked:
        lines += ["", style("Not checked", bold=True)]
        lines += [line for check in audit.unchecked for line in _check_lines(check)]
    if audit.notes:
        lines += ["", style("Design choices, which are not faults", bold=True)]
        lines += [f"  · {wrap(note.text, 4).lstrip()}" for note in audit.notes]
    if audit.parameters:
        lines += ["", style(_parameters_title(audit), bold=True)]
        lines += [f"  {as_text(part):16}{count:>12,}" for part, count in audit.parameters.items()]
    return "\n".join(
        [*lines, "", style(tally(audit), bold=True), style(f"  --seed {audit.seed} repeats these inputs", dim=True)]
    )


def _fault_as_json(check: AuditCheck, fault: Fault) -> dict[str, Any]:
    place = asdict(fault.place) if fault.place else dict.fromkeys(("file", "line", "code", "cell"))
    words = {"title": fault.title, "why": fault.why, "seen": fault.seen}
    return {"id": fault.id, "check": check.id, **words, "module": fault.module or None, **place}


def audit_as_json(audit: Audit) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "seed": audit.seed,
        "file": audit.file,
        "status": audit.status,
        "problem": audit.problem or None,
        "model": audit.model or None,
        "built_as": audit.built_as or None,
        "choices": audit.choices,
        "faults": [_fault_as_json(check, fault) for check in audit.checks for fault in check.faults],
        "notes": list(map(asdict, audit.notes)),
        "checks": [
            {
                "id": each.id,
                "name": each.name,
                "status": each.status,
                "measured": each.measured or None,
                "reason": each.reason or None,
            }
            for each in audit.checks
        ],
        "parameters": audit.parameters,
        "tied": audit.tied,
    }


def audit_as_page(audit: Audit) -> str:
    bars = Picture("bars", _parameters_title(audit), {"count": audit.parameters})
    return render("audit.html.jinja", audit=audit, tally=tally(audit), location=location, bars=bars)
