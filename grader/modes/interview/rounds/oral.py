"""The oral round, and a coding round's follow-up questions: answered at the prompt or in a file."""

import re
import textwrap
from dataclasses import asdict, replace

from gptkata.grader.modes.interview import oral
from gptkata.grader.modes.interview.oral import Question, Reply
from gptkata.grader.modes.interview.plan import Plan
from gptkata.grader.modes.interview.record import Interview
from gptkata.grader.modes.interview.rounds import MAX_SCORE, Assessment
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.modes.saved_text import encoding_of
from gptkata.grader.results.interview import Answer, ScoreLine, Section

FILE = "answers.txt"
RUBRIC = [
    f"The {MAX_SCORE} points are shared equally among the questions that are marked automatically.",
    "Open questions are self-marked against their key points, and reported apart from the score.",
]
_ANSWER = re.compile(r"^[ \t]*Answer (\d{1,3}):(.*?)(?=^[ \t]*Answer \d+:|\Z)", re.M | re.S | re.I)


def questions(plan: Plan) -> list[Question]:
    return [Question(**each) for each in plan.questions]


def files(plan: Plan) -> dict[str, str]:
    parts = ["# Write each answer after its `Answer N:`, on as many lines as you like. Lines with # are ignored.\n"]
    for number, question in enumerate(questions(plan), 1):
        lines = [part for line in f"{number}. {question.text}".splitlines() for part in textwrap.wrap(line, 98)]
        parts.append("".join(f"# {line}\n" for line in lines) + f"Answer {number}: \n")
    return {FILE: "\n".join(parts)}


def task(plan: Plan) -> str:
    return f"Answer the {len(plan.questions)} questions in {FILE}, or one at a time with `gptkata interview`."


def budgets(plan: Plan) -> list[tuple[str, str, float]]:
    return [("questions", FILE, 1.0)]


def _written(content: bytes) -> dict[int, str]:
    lines = content.decode(encoding_of(content) or "utf-8", "replace").splitlines()
    text = "\n".join(line for line in lines if not line.lstrip().startswith("#"))
    return {int(number): typed.strip() for number, typed in _ANSWER.findall(text) if typed.strip()}


def _replies(interview: Interview, until: float = float("inf")) -> dict[int, Reply]:
    return {event.details["number"]: Reply(**event.details["reply"]) for event in interview.events("reply", until)}


def add_reply(interview: Interview, number: int, reply: Reply) -> None:
    interview.add("reply", {"number": number, "reply": asdict(reply)})


def unanswered(interview: Interview) -> list[tuple[int, Question]]:
    done = {*_replies(interview), *_written(interview.files_at().get(FILE, b""))}
    return [(number, question) for number, question in enumerate(questions(interview.plan), 1) if number not in done]


def answers(interview: Interview, until: float) -> list[Answer]:
    """A reply at the prompt outranks the file, because the prompt has shown the right answer since."""
    replies, written = _replies(interview, until), _written(interview.files_at(until).get(FILE, b""))
    found = []
    for number, question in enumerate(questions(interview.plan), 1):
        is_open, typed = question.kind == "open", written.get(number, "")
        score: float | None
        if number in replies:
            typed, score = replies[number].typed, replies[number].score
        elif is_open:
            score = None if typed else 0.0
        else:
            score = float(bool(typed and oral.is_right(question, typed)))
        found.append(
            Answer(number, question.text, typed, question.answer, question.explanation, question.points, is_open, score)
        )
    return found


def with_late_answers(interview: Interview, end: float, now: float) -> list[Answer]:
    pairs = zip(answers(interview, end), answers(interview, now), strict=True)
    return [replace(timely, late=last.typed if last.typed != timely.typed else "") for timely, last in pairs]


def assess(interview: Interview, until: float, grade: Grade, only: list[str]) -> Assessment:
    asked = questions(interview.plan)
    marked = [answer for answer in answers(interview, until) if not answer.self_marked]
    at_prompt = _replies(interview, until)
    command = "review" if interview.workspace else "quiz"  # only a workspace remembers the question
    assessment = Assessment()
    for answer in marked:
        outcome = "right" if answer.score else "wrong" if answer.typed else "not answered"
        if outcome == "wrong" and oral.is_right(asked[answer.number - 1], answer.typed) is None:
            # The prompt asks again for what it can't read, so there this was a word for giving up.
            outcome = "skipped" if answer.number in at_prompt else "no answer that could be read"
        worth = MAX_SCORE / len(marked)
        assessment.lines.append(ScoreLine(f"question {answer.number}", outcome, worth * (answer.score or 0), worth))
        if not answer.score:
            gist = textwrap.shorten(answer.question.partition("\n")[0], 100, placeholder="...")
            assessment.practise.append(f"Question {answer.number} ({gist}): gptkata {command}")
    return assessment


def sheet(plan: Plan) -> list[Section]:
    sections = []
    for number, question in enumerate(questions(plan), 1):
        key = [f"Key point: {point}" for point in question.points] or [f"Answer: {question.answer}"]
        sections.append(Section(f"Question {number}", list(filter(None, [question.text, *key, question.explanation]))))
    return sections
