"""The scratch round: an empty file and "write a GPT", judged by the audit."""

from dataclasses import dataclass

from gptkata.grader.engine.kata import find_kata
from gptkata.grader.engine.request import AuditOrder
from gptkata.grader.modes.audit import scripts
from gptkata.grader.modes.audit.auditing import audit_sources
from gptkata.grader.modes.interview.plan import Plan
from gptkata.grader.modes.interview.record import Interview
from gptkata.grader.modes.interview.rounds import HINT_COST, HINT_RULE, MAX_SCORE, Assessment, Ladder
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.audit import Audit, AuditCheck, Fault
from gptkata.grader.results.interview import Finding, ScoreLine, Section, Verdict

FILE = "gpt.py"


@dataclass(frozen=True)
class Part:
    name: str
    points: int
    checks: str  # the audit's, none of which may fail
    shown_by: str  # checks that can be made only if the part is there; `residual` needs an attention layer
    step: str
    hint: str


PARTS = [
    Part(
        "logits", 10, "shapes finite raw-logits repeatable", "shapes", "step5", "What goes in and out, in which shapes?"
    ),
    Part(
        "causal attention",
        30,
        "softmax-axis no-future rows-apart uses-the-past",
        "residual no-future",
        "step3",
        "Which three projections, and which steps between them, let a position gather from earlier ones?",
    ),
    Part("attention's scale", 10, "scale", "residual", "step3", "What are the scores divided by before the softmax?"),
    Part("positions", 10, "uses-order", "uses-order", "step5", "How does the model learn where each token stands?"),
    Part(
        "blocks",
        20,
        "residual feed-forward all-learn none-shared",
        "residual feed-forward all-learn",
        "step4",
        "What follows attention in a block, and what goes around both?",
    ),
    Part("learning", 10, "overfits first-loss own-loss", "overfits residual", "step7", "Can it memorise one batch?"),
    Part("generate", 10, "generate", "generate", "step8", "How does `generate` get from one token to the next?"),
]
RUBRIC = [
    f"The {MAX_SCORE} points: {', '.join(f'{part.name} {part.points}' for part in PARTS)}.",
    "A part earns its points if the audit finds it and finds no fault in it. Design choices cost nothing.",
    HINT_RULE,
]


def files(plan: Plan) -> dict[str, str]:
    return {FILE: ""}


def task(plan: Plan) -> str:
    return (
        f"Write a GPT in {FILE}, with PyTorch: an nn.Module that turns token ids (B, T) into logits (B, T, V), and a "
        "`generate(ids, new_tokens)` method that can go on past the context. Other names, the sizes and the design are "
        "yours. Write attention yourself: nn.MultiheadAttention, nn.Transformer layers and "
        "scaled_dot_product_attention are forbidden. `gptkata check` says pass or fail and shows your crashes; "
        f"`gptkata hint` costs {HINT_COST} points."
    )


def budgets(plan: Plan) -> list[tuple[str, str, float]]:
    return [(FILE, FILE, 1.0)]


def _audit(content: bytes, seed: int, grade: Grade) -> Audit:
    try:
        script = scripts.from_text(FILE, scripts.decode(FILE, content))
    except UsageProblem as problem:
        return Audit(FILE, seed, str(problem))
    order = AuditOrder(FILE, forbidden=["library attention"], takes_flags=False)
    return audit_sources({FILE: script.text}, order, seed, grade)


def _finding(fault: Fault) -> Finding:
    """Only what a kata's catalogue has gets an id, since an id comes back as a drill."""
    where = f"\n  {fault.place}\n    {fault.place.code}" if fault.place else ""
    return Finding(fault.step or FILE, fault.id if fault.step else "", fault.title, f"{fault.why}\n{fault.seen}{where}")


def _ladder(check: AuditCheck, fault: Fault) -> Ladder:
    hints = [fault.hint.replace("the stub", "the task"), f"Look at {fault.place}." if fault.place else fault.seen]
    return Ladder(f"“{check.name}”", hints)


def assess(interview: Interview, until: float, grade: Grade, only: list[str]) -> Assessment:
    content = interview.files_at(until)[FILE]
    audit = _audit(content, interview.plan.seed, grade)
    assessment = Assessment(findings=list(map(_finding, audit.faults)))
    ladders = [_ladder(check, fault) for check in audit.checks for fault in check.faults]
    for part in PARTS:
        failed = [check.name for check in audit.checks if check.status == "fail" and check.id in part.checks.split()]
        unseen = [check.reason for check in audit.unchecked if check.id in part.shown_by.split()]
        outcome = "no model" if audit.problem else f"fails: {failed[0]}" if failed else "passes"
        if unseen and not failed:
            outcome = f"not seen. {unseen[0]}"
        assessment.lines.append(ScoreLine(part.name, outcome, part.points * (outcome == "passes"), part.points))
        if outcome != "passes":
            assessment.practise.append(f"{part.name.capitalize()}: gptkata show {part.step}")
            ladders.append(Ladder(part.name, [part.hint]))
    if ladders:
        assessment.ladders[FILE] = ladders[0]
    crashes = [fault.crash for fault in audit.faults if fault.crash][:1]
    status = "fail" if ladders else "pass"
    if audit.problem:
        problem = audit.problem if content.strip() else f"{FILE} is empty."
        assessment.notes.append(f"No model could be built. {problem}")
        status, crashes = ("error", [problem]) if content.strip() else ("todo", [])
    assessment.verdicts.append(Verdict(FILE, status, crashes))
    return assessment


def sheet(plan: Plan) -> list[Section]:
    sections = [Section("Hints", [f"For {part.name}: {part.hint}" for part in PARTS])]
    for step in ("step2", "step3", "step4", "step5", "step8"):
        kata = find_kata(step)
        sections.append(Section(f"One right answer: {kata.title}", [], kata.solution.read_text(encoding="utf-8")))
    return sections
