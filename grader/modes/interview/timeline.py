"""Where the time went, worked out from saves and checks."""

from dataclasses import replace

from gptkata.grader.modes.interview.record import Interview
from gptkata.grader.modes.interview.rounds import rules_of
from gptkata.grader.results.interview import Finding, Stage


def stages(interview: Interview, end: float) -> list[Stage]:
    """The time up to a save counts for the file that was saved. The last keeps the rest, unless it has passed."""
    budgets = rules_of(interview.plan).budgets(interview.plan)
    checks = interview.events("check", end)

    def stage(part: str, planned_start: float, budget: float) -> Stage:
        statuses = [(each.time - interview.started, each.details["statuses"].get(part, "todo")) for each in checks]
        marks = [[when, status == "pass"] for when, status in statuses if status != "todo"]
        return Stage(part, planned_start, budget, [], marks)

    by_file, planned = {}, 0.0
    for part, file, share in budgets:
        by_file[file] = stage(part, planned, share * interview.plan.minutes * 60)
        planned += by_file[file].budget
    for kata, event in zip(interview.ending, interview.events("ending", end), strict=False):
        budget = min(kata.about["minutes"] * 60, interview.deadline - event.time)
        by_file[kata.file] = stage(kata.id, event.time - interview.started, budget)

    saves = [(when, file) for when, file in interview.saves(end) if file in by_file]
    last_file = saves[-1][1] if saves else budgets[0][1]
    if by_file[last_file].passed_at is None:
        saves.append((end, last_file))
    reached = 0.0
    for when, file in saves:
        spans = by_file[file].spans
        start = spans.pop()[0] if spans and spans[-1][1] == reached else reached
        reached = when - interview.started
        spans.append([start, reached])
    return list(by_file.values())


def with_fix_times(interview: Interview, findings: list[Finding], end: float) -> list[Finding]:
    """Planted bugs share one file, so saves can't tell them apart. The checks can."""
    first: dict[str, float] = {}
    for check in interview.events("check", end):
        for seen in check.details["findings"]:
            if seen["fixed"]:
                first.setdefault(seen["id"], check.time - interview.started)
    return [replace(finding, seen_fixed=first.get(finding.id)) for finding in findings]
