"""Submitting an interview, and putting its debrief together."""

import math
from collections.abc import Callable
from dataclasses import asdict, replace

from gptkata.grader.engine import warm
from gptkata.grader.modes.interview import ending, oral, register, snapshots, timeline
from gptkata.grader.modes.interview.record import Interview
from gptkata.grader.modes.interview.rounds import HINT_COST, MAX_SCORE, Assessment, rules_of
from gptkata.grader.modes.interview.rounds import oral as questioning
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.modes.practice.history import History
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.interview import Answer, Debrief, Finding, ScoreLine, Stage, clock_face

_TO_PRACTISE = 3
_WHEN_NOTHING_ELSE_IS_LEFT = [
    "Finding bugs in code that is not yours: gptkata interview --round debug",
    "Explaining it aloud: gptkata interview --round oral",
    "The whole track against the clock: gptkata interview --preset track",
]


def submit(interview: Interview, grade: Grade = warm.grade, warn: Callable[[str], object] = print) -> Debrief:
    """Nothing is closed until the marking is done, so a fault of the grader's leaves the interview open."""
    now = snapshots.take(interview)  # before grading, whose time is not the candidate's
    end = min(now, interview.deadline)
    plan, rules = interview.plan, rules_of(interview.plan)
    notes = [*snapshots.missing(interview), *snapshots.doubts(interview)]
    assessment = ending.conclude(rules.assess(interview, end, grade, []), interview, grade)
    lines = assessment.lines + _hint_lines(interview, end)
    late_replies = len(interview.events("reply", now)) > len(interview.events("reply", end))
    overtime = None
    if late_replies or interview.files_at(now) != interview.files_at(end):
        overtime = _total(rules.assess(interview, now, grade, []).lines + _hint_lines(interview, now))
    findings = timeline.with_fix_times(interview, assessment.findings, end) + _put_right(interview, assessment, end)
    stages = timeline.stages(interview, end)
    debrief = Debrief(
        round=plan.round,
        title=plan.title,
        seed=plan.seed,
        started=interview.started,
        allowed=plan.minutes * 60,
        submitted=now - interview.started,
        score=_total(lines),
        max_score=MAX_SCORE,
        rubric=rules.RUBRIC,
        lines=lines,
        findings=findings,
        answers=questioning.with_late_answers(interview, end, now) if plan.round == "oral" else [],
        timeline=stages,
        earlier=register.earlier_than(interview),
        practise=_practise(interview, assessment, findings, stages),
        notes=notes + assessment.notes,
        overtime_score=overtime,
        ending=assessment.ending,
    )
    with interview.locked():
        if not interview.is_open:  # another terminal got there first
            return stored_debrief(interview)
        interview.add("debrief", asdict(debrief))
    register.note(interview, score=debrief.score, mistakes=debrief.mistakes)
    try:
        _note_for_review(interview, debrief)
    except UsageProblem as problem:  # the debrief is still worth having
        warn(f"This interview's mistakes were not noted for review. {problem}")
    return debrief


def stored_debrief(interview: Interview) -> Debrief:
    return Debrief.from_dict(interview.events("debrief")[-1].details)


def follow_ups_wait(interview: Interview) -> bool:
    """Whether the code is in, and the questions that follow it are still to be closed."""
    return bool(interview.plan.questions) and not interview.is_open and not stored_debrief(interview).answers


def close_follow_ups(interview: Interview) -> None:
    answers = questioning.answers(interview, math.inf)
    interview.add("debrief", asdict(replace(stored_debrief(interview), answers=answers)))
    _note_answers(interview, [answer for answer in answers if answer.typed or answer.score])


def self_mark(interview: Interview, number: int, covered: int) -> Debrief:
    """Mark an open answer by how many of its key points it covered."""
    debrief = stored_debrief(interview)
    open_answers = {answer.number: answer for answer in debrief.answers if answer.self_marked}
    if number not in open_answers:
        choices = ", ".join(map(str, open_answers)) or "none"
        raise UsageProblem(f"Question {number} is not an open question. The open ones in this interview: {choices}.")
    answer = open_answers[number]
    if not 0 <= covered <= len(answer.key_points):
        raise UsageProblem(f"Question {number} has {len(answer.key_points)} key points, so {covered} can't be right.")
    answer.score = covered / len(answer.key_points)
    interview.add("debrief", asdict(debrief))
    _note_answers(interview, [answer])
    return debrief


def _total(lines: list[ScoreLine]) -> float:
    return max(0.0, round(sum(line.points for line in lines), 1))


def _hint_lines(interview: Interview, until: float) -> list[ScoreLine]:
    count = len(interview.events("hint", until))
    return [ScoreLine("hints", f"{count} taken", -HINT_COST * count, 0)] if count else []


def _put_right(interview: Interview, final: Assessment, end: float) -> list[Finding]:
    """Mistakes that a check saw on the way, and that the final marking did not."""
    seen = [Finding(**each) for event in interview.events("check", end) for each in event.details["findings"]]
    remaining = {(each.step, each.title) for each in final.findings}
    passing = {verdict.id for verdict in final.verdicts if verdict.status == "pass"}
    gone = {(each.step, each.title): each for each in seen if (each.step, each.title) not in remaining}
    # These rounds have one verdict, which any bug fails. There it is enough that nothing is left broken.
    has_one_verdict = interview.plan.round in ("debug", "scratch")
    mended = has_one_verdict and not final.notes and all(line.possible for line in final.lines)
    judged = {verdict.id for verdict in final.verdicts}
    return [replace(each, fixed=each.step in passing if each.step in judged else mended) for each in gone.values()]


def _practise(interview: Interview, final: Assessment, findings: list[Finding], stages: list[Stage]) -> list[str]:
    """Lost points first, then mistakes made on the way, hints and slow steps."""
    slips = [
        f"Getting {each.step} right first time ({each.title}): gptkata review"
        for each in findings
        if each.id and each.fixed and not each.lines
    ]
    hinted = [f"Doing {event.details['part']} without hints" for event in interview.events("hint")]
    slow = [
        f"Speed on {stage.name}, which took {clock_face(stage.spent)} against {clock_face(stage.budget)}: "
        f"gptkata interview --steps {stage.name}"
        for stage in sorted(stages, key=lambda stage: stage.budget - stage.spent)
        if len(stages) > 1 and stage.name in interview.plan.steps and stage.spent > stage.budget
    ]
    return list(dict.fromkeys([*final.practise, *slips, *hinted, *slow, *_WHEN_NOTHING_ELSE_IS_LEFT]))[:_TO_PRACTISE]


def _note_for_review(interview: Interview, debrief: Debrief) -> None:
    entries: dict[str, dict[str, dict[str, str]]] = {}
    for finding in debrief.findings:
        if finding.id in debrief.mistakes:
            entries.setdefault(finding.step, {"mistakes": {}})["mistakes"][finding.id] = finding.title
    if interview.workspace and entries:
        History(interview.workspace).add("interview-mistakes", entries)
    _note_answers(interview, debrief.answers)


def _note_answers(interview: Interview, answers: list[Answer]) -> None:
    questions = questioning.questions(interview.plan)
    for answer in answers:
        if interview.workspace and answer.score is not None:
            question = questions[answer.number - 1]
            reply = oral.Reply(question.id, answer.typed, answer.score, answer.self_marked)
            oral.record(interview.workspace, question, reply)
