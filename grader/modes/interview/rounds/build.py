"""The build round: write steps from bare stubs."""

from gptkata.grader.engine.catalogue import mistakes_of, nameable_in
from gptkata.grader.engine.kata import Kata, read_toml
from gptkata.grader.engine.request import Request
from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.interview import stubs
from gptkata.grader.modes.interview.plan import Plan
from gptkata.grader.modes.interview.record import Interview
from gptkata.grader.modes.interview.rounds import HINT_COST, HINT_RULE, MAX_SCORE, Assessment, Ladder
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.modes.practice.teaching import ladder
from gptkata.grader.results import StepResult
from gptkata.grader.results.interview import Finding, ScoreLine, Section, Verdict, clock_face

RUBRIC = [
    f"The {MAX_SCORE} points are shared among the steps in proportion to their time budgets.",
    "A step that passes earns all its points. Any other earns half of them, times the share of its checks that pass.",
    HINT_RULE,
]
_MISTAKES_ON_SHEET = 6


def files(plan: Plan) -> dict[str, str]:
    return {kata.file: stubs.bare(kata) for kata in plan.katas}


def task(plan: Plan) -> str:
    return (
        "Fill in the stubs from memory. `gptkata check` says pass or fail and shows your crashes. "
        f"`gptkata show STEP` gives a step's exact requirements for free; `gptkata hint` costs {HINT_COST} points. "
        "A check lends the kit's version of any earlier step that you lack."
    )


def budgets(plan: Plan) -> list[tuple[str, str, float]]:
    total = sum(kata.about["minutes"] for kata in plan.katas)
    return [(kata.id, kata.file, kata.about["minutes"] / total) for kata in plan.katas]


def assess(interview: Interview, until: float, grade: Grade, only: list[str]) -> Assessment:
    return assess_files(interview.plan, interview.files_at(until), grade, only)


def assess_files(plan: Plan, files: dict[str, bytes], grade: Grade, only: list[str]) -> Assessment:
    katas = [kata for kata in plan.katas if not only or kata.id in only]
    run = grade(Request([kata.id for kata in katas], Submission(files), plan.seed))
    shares = {step: share for step, _, share in budgets(plan)}
    assessment = Assessment()
    losses = []
    for kata, step in zip(katas, run.steps, strict=True):
        line = _score_line(step, MAX_SCORE * shares[kata.id])
        findings = _findings(kata, step)
        assessment.lines.append(line)
        assessment.findings += findings
        assessment.verdicts.append(Verdict(kata.id, step.status, _crashes(step)))
        if step.status != "pass":
            assessment.ladders[kata.id] = Ladder(*ladder(kata, step.stuck_on, list(step.mistakes)))
            trouble = findings[0].title if findings else "not finished in time"
            losses.append((line.points - line.possible, f"{line.name} ({trouble}): gptkata show {kata.id}"))
    assessment.practise = [advice for _, advice in sorted(losses)]
    return assessment


def _score_line(step: StepResult, possible: float) -> ScoreLine:
    name = step.id if step.id == step.title else f"{step.id} {step.title}"
    if step.status == "pass":
        return ScoreLine(name, "passes", possible, possible)
    outcome = f"{step.passed_checks} of {len(step.checks)} checks pass"
    if not step.passed_checks:
        outcome = {"todo": "not written", "error": "does not run"}.get(step.status, outcome)
    return ScoreLine(name, outcome, possible * step.credit(partial=0.5), possible)


def _crashes(step: StepResult) -> list[str]:
    """The first crash, since later checks mostly run into the same one."""
    return [check.crash for check in step.checks if check.crash][:1]


def _findings(kata: Kata, step: StepResult) -> list[Finding]:
    named = [Finding(kata.id, name, title, nameable_in(kata)[name].why) for name, title in step.mistakes.items()]
    unnamed = [check for check in step.checks if check.status in ("fail", "error") and not check.mistakes]
    return named + [Finding(kata.id, "", f"fails the check: {check.name}", check.message) for check in unnamed]


def sheet(plan: Plan, is_scored: bool = True) -> list[Section]:
    sections = []
    for kata, (_, _, share) in zip(plan.katas, budgets(plan), strict=True):
        budget = clock_face(share * plan.minutes * 60) + f", {MAX_SCORE * share:.0f} points" * is_scored
        mistakes = [mistake.title for mistake in mistakes_of(kata).values()][:_MISTAKES_ON_SHEET]
        hints = [
            f"Hint {level} for {part}: {hint}"
            for part, entry in read_toml(kata.folder / "hints.toml").items()
            for level, hint in enumerate(entry["hints"], 1)
        ]
        sections += [
            Section(f"{kata.id}: {kata.about['summary']} ({budget})", [], stubs.specification(kata)),
            Section(
                f"{kata.id}: hints and the reference",
                [f"Watch for: {'; '.join(mistakes)}.", *hints],
                kata.solution.read_text(encoding="utf-8"),
            ),
        ]
    return sections
