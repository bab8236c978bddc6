"""The debug round: fix the bugs planted in one file."""

from gptkata.grader.engine.catalogue import nameable_in
from gptkata.grader.modes.interview import debug_round
from gptkata.grader.modes.interview.debug_round import FILE, PlantedBug, Round
from gptkata.grader.modes.interview.debug_round.program import parts
from gptkata.grader.modes.interview.plan import Plan
from gptkata.grader.modes.interview.record import Interview
from gptkata.grader.modes.interview.rounds import HINT_COST, HINT_RULE, MAX_SCORE, Assessment, Ladder
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.results.interview import Finding, ScoreLine, Section, Verdict

RUBRIC = [
    f"The {MAX_SCORE} points are shared equally among the planted bugs. Any fix that behaves rightly counts.",
    "Each other thing that is broken costs half of what a bug is worth.",
    HINT_RULE,
]


def files(plan: Plan) -> dict[str, str]:
    return {FILE: Round.from_dict(plan.planted).source}


def task(plan: Plan) -> str:
    count = len(Round.from_dict(plan.planted).bugs)
    return (
        f"{FILE} runs, but has {count} {'bug' if count == 1 else 'bugs'}. Run it with `python {FILE}`, and fix what is "
        "wrong without breaking anything else. Keep the names and signatures. `gptkata check` says pass or fail and "
        f"shows your crashes; `gptkata hint` costs {HINT_COST} points. A check that passes brings a follow-up."
    )


def budgets(plan: Plan) -> list[tuple[str, str, float]]:
    return [(FILE, FILE, 1.0)]


def _place(bug: PlantedBug) -> str:
    return f"{'line' if len(bug.lines) == 1 else 'lines'} {', '.join(map(str, bug.lines))}"


def _hints(bug: PlantedBug) -> list[str]:
    # The catalogue speaks to someone filling in a stub. Here the docstring is what states the requirement.
    return [bug.hint.replace("the stub", "the docstring"), f"Look at {_place(bug)} of {FILE} as it was handed out."]


def assess(interview: Interview, until: float, grade: Grade, only: list[str]) -> Assessment:
    planted = Round.from_dict(interview.plan.planted)
    marking = debug_round.mark(planted, interview.files_at(until)[FILE], grade, interview.plan.seed)
    worth = MAX_SCORE / len(planted.bugs)
    assessment = Assessment()
    for number, bug in enumerate(planted.bugs, 1):
        fixed = bug.id in marking.fixed
        assessment.lines.append(ScoreLine(bug.title, "fixed" if fixed else "missed", worth * fixed, worth))
        assessment.findings.append(Finding(bug.step, bug.id, bug.title, bug.why, fixed, bug.lines, bug.text))
        if not fixed:
            assessment.ladders.setdefault(FILE, Ladder(f"bug {number}", _hints(bug)))
            assessment.practise.append(f"Spotting this bug ({bug.title}): gptkata show {bug.step}")
    for part, name in marking.made:
        kata = parts()[part]
        mistake = nameable_in(kata)[name]
        assessment.findings.append(Finding(kata.id, name, mistake.title, mistake.why))
    assessment.lines += [ScoreLine("broken", what, -worth / 2, 0) for what in marking.broken]
    assessment.practise += [f"Checking each edit ({what})" for what in marking.broken]
    if marking.problem:
        assessment.ladders.clear()  # which bugs are left is not known, so a hint could be wasted
        assessment.notes.append(f"{FILE} could not be run, so no fix could be credited. {marking.problem}")
    status = "error" if marking.problem else "fail" if marking.missed or marking.broken else "pass"
    assessment.verdicts.append(Verdict(FILE, status, [marking.problem] if marking.problem else marking.crashes))
    return assessment


def sheet(plan: Plan) -> list[Section]:
    return [
        Section(
            f"Bug {number}, {_place(bug)}: {bug.title}",
            [bug.why, *(f"Hint {level}: {hint}" for level, hint in enumerate(_hints(bug), 1))],
            bug.text,
        )
        for number, bug in enumerate(Round.from_dict(plan.planted).bugs, 1)
    ]
