"""An interview as text for a terminal: its checks, the debrief and the interviewer's sheet."""

import time

from gptkata.grader.reports.terminal import as_text, mark, style, width, wrap
from gptkata.grader.results.interview import Answer, Debrief, Finding, Sheet, Stage, Verdict, clock_face

_VERDICT_WORDS = {"pass": "pass", "todo": "not written yet"}
_EARLIER_SHOWN = 5


def points(value: float) -> str:
    return f"{round(value, 1) + 0:g}"


def render_clock(seconds_left: float) -> str:
    if seconds_left < 0:
        return style(f"Time is up: {clock_face(seconds_left)} of overtime", fg="red", bold=True)
    return style(f"{clock_face(seconds_left)} left", fg="yellow" if seconds_left < 120 else "green", bold=True)


def render_verdicts(verdicts: list[Verdict]) -> str:
    lines = []
    for verdict in verdicts:
        lines.append(f"  {mark(verdict.status)} {verdict.id}  {_VERDICT_WORDS.get(verdict.status, 'fail')}")
        lines += [wrap(crash, 6) for crash in verdict.crashes]
    return "\n".join(lines + [style(wrap(verdict.remark), bold=True) for verdict in verdicts if verdict.remark])


def timing(debrief: Debrief) -> str:
    """A sentence or two on the clock, and on any overtime."""
    text = f"Submitted at {clock_face(debrief.submitted)} of {clock_face(debrief.allowed)}."
    if debrief.overtime_score is not None:
        return (
            f"{text} The score is for your work as it stood at the deadline. "
            f"With your overtime it would be {points(debrief.overtime_score)}."
        )
    return text + " Nothing changed after the deadline." * (debrief.submitted > debrief.allowed)


def comparison(debrief: Debrief) -> list[str]:
    """Sentences on the change from earlier interviews."""
    if not debrief.earlier:
        return ["This is your first interview of this kind."]
    last = debrief.earlier[-1]
    change = debrief.score - last.score
    movement = f"{'Up' if change > 0 else 'Down'} {points(abs(change))} points from" if change else "The same score as"
    scores = [each.score for each in debrief.earlier[-_EARLIER_SHOWN:]] + [debrief.score]
    before = {name for each in debrief.earlier for name in each.mistakes}
    again = [title for name, title in debrief.mistakes.items() if name in before]
    return [
        f"{movement} the last one, on {time.strftime('%Y-%m-%d', time.localtime(last.started))}.",
        f"Scores, oldest first: {', '.join(map(points, scores))}.",
        *([f"Seen in an earlier interview too: {'; '.join(again)}."] if again else []),
    ]


def place_of(finding: Finding) -> str:
    if finding.lines:
        numbers = ", ".join(map(str, finding.lines))
        return f"{'fixed' if finding.fixed else 'missed'}, line{'s' * (len(finding.lines) > 1)} {numbers} as handed out"
    return finding.step + ", fixed in time" * finding.fixed


def answer_status(answer: Answer) -> str:
    return "stale" if answer.score is None or 0 < answer.score < 1 else "pass" if answer.score else "fail"


def said(answer: Answer) -> str:
    if answer.late:
        return f"{answer.typed or '(nothing)'} by the deadline. In overtime: {answer.late}"
    return answer.typed or "(nothing)"


def self_marking(answer: Answer) -> str:
    if answer.score is None:
        return f"Count the key points that you covered, then: gptkata interview mark {answer.number} COUNT"
    return f"Self-marked: {answer.score:.0%}."


def answers_tally(debrief: Debrief) -> str:
    automatic = [each.score or 0 for each in debrief.answers if not each.self_marked]
    own = [each.score for each in debrief.answers if each.self_marked]
    marked = [score for score in own if score is not None]
    parts = [f"Marked automatically: {sum(automatic):g} of {len(automatic)}."] * bool(automatic)
    parts += [f"Self-marked: {points(sum(marked))} of {len(marked)}."] * bool(marked)
    parts += [f"Still to mark yourself: {len(own) - len(marked)}."] * (len(own) > len(marked))
    return " ".join(parts + ["Follow-up questions are not part of the score."] * (debrief.round != "oral"))


def pace(stage: Stage) -> str:
    passed = "" if stage.passed_at is None else f", passed at {clock_face(stage.passed_at)}"
    return f"{clock_face(stage.spent)} of {clock_face(stage.budget)}{passed}"


def fixes(debrief: Debrief) -> list[tuple[str, str]]:
    """The time and a caption for each planted bug that was fixed at some point, earliest first."""
    seen = sorted((each.seen_fixed, each.title, each.fixed) for each in debrief.findings if each.seen_fixed is not None)
    unseen = [each for each in debrief.findings if each.fixed and each.lines and each.seen_fixed is None]
    end = clock_face(min(debrief.submitted, debrief.allowed))
    return [
        (clock_face(when), f"first seen fixed: {title}" + " (but not fixed at the end)" * (not stayed))
        for when, title, stayed in seen
    ] + [(end, f"seen fixed at the final marking: {each.title}") for each in unseen]


def _heading(text: str) -> str:
    return "\n" + style(as_text(text), bold=True)


def _code(text: str, indent: int) -> list[str]:
    return [" " * indent + line for line in as_text(text).splitlines()]


def _timeline(debrief: Debrief) -> list[str]:
    column = max(len(stage.name) for stage in debrief.timeline)
    cells = max(10, width() - column - 40)

    def cell(seconds: float) -> int:
        return max(0, min(cells - 1, int(seconds / debrief.allowed * cells)))

    lines = []
    for stage in debrief.timeline:
        bar = [" "] * cells
        for symbol, spans in (("·", [[stage.planned_start, stage.planned_start + stage.budget]]), ("█", stage.spans)):
            for start, end in spans:
                bar[cell(start) : cell(end) + 1] = symbol * (cell(end) + 1 - cell(start))
        for when, passed in stage.checks:
            bar[cell(when)] = mark("pass" if passed else "fail")
        lines.append(f"  {stage.name:{column}} |{''.join(bar)}| {pace(stage)}")
    lines.append(style("  · budget   █ work   ✓ ✗ checks", dim=True))
    return lines + [f"  {when:>6}  {wrap(caption, 10).lstrip()}" for when, caption in fixes(debrief)]


def _answer(answer: Answer) -> list[str]:
    question = wrap(f"{answer.number}. {answer.question}", 4).lstrip()
    lines = [f"  {mark(answer_status(answer))} {question}", wrap(f"You: {said(answer)}", 6)]
    if answer.self_marked:
        return [*lines, *(wrap(f"- {point}", 6) for point in answer.key_points), wrap(self_marking(answer), 6)]
    return lines if answer.score else [*lines, wrap(f"Answer: {answer.expected}\n{answer.explanation}", 6)]


def render_debrief(debrief: Debrief) -> str:
    score = f"{points(debrief.score)} of {points(debrief.max_score)}"
    lines = [style(f"{debrief.title}, seed {debrief.seed}: {score}", bold=True), wrap(timing(debrief))]
    lines += [style(wrap(note), fg="yellow") for note in debrief.notes]
    lines.append(_heading("Score"))
    for line in debrief.lines:
        figure = points(line.points) + (f" of {points(line.possible)}" if line.possible else "")
        lines.append(f"  {figure:>12}  {wrap(f'{line.name}: {line.outcome}', 16).lstrip()}")
    lines += [style(wrap(rule, 2), dim=True) for rule in debrief.rubric]
    lines += [_heading("The ending"), wrap(debrief.ending, 2)] * bool(debrief.ending)
    lines += [_heading("Timeline"), *_timeline(debrief)]
    if debrief.findings:
        lines.append(_heading("The bugs" if debrief.round == "debug" else "Mistakes"))
    for finding in debrief.findings:
        title = wrap(f"{finding.title} ({place_of(finding)})", 4).lstrip()
        lines += [f"  {mark('pass' if finding.fixed else 'fail')} {title}", *_code(finding.code, 6)]
        lines.append(wrap(finding.diagnosis, 6))
    if debrief.answers:
        lines += [_heading("Questions"), wrap(answers_tally(debrief), 2)]
        lines += [line for answer in debrief.answers for line in _answer(answer)]
    lines += [_heading("Compared with earlier"), *(wrap(sentence, 2) for sentence in comparison(debrief))]
    lines.append(_heading("Practise next"))
    lines += [f"  {number}. {wrap(advice, 5).lstrip()}" for number, advice in enumerate(debrief.practise, 1)]
    return "\n".join(lines)


def render_sheet(sheet: Sheet) -> str:
    lines = [style(f"Interviewer's sheet. {sheet.title}", bold=True)]
    for section in sheet.sections:
        lines += [_heading(section.heading), *(wrap(text, 2) for text in section.paragraphs), *_code(section.code, 4)]
    return "\n".join(lines)
