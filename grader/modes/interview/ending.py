"""A debug round ends as real ones do: once the bugs are fixed, "now add a KV cache".

Like the questions after a coding round, it is marked but is no part of the score.
"""

from dataclasses import replace

from gptkata.grader.engine.kata import Kata, find_kata
from gptkata.grader.modes.interview.plan import Plan
from gptkata.grader.modes.interview.record import Interview
from gptkata.grader.modes.interview.rounds import Assessment, build
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.modes.practice.workspace import write_new
from gptkata.grader.results.interview import Section
lazy from gptkata.grader.modes.interview.debug_round.program import HERE

STEP = "kv_cache"
CUE = f"Good, it works. Now add a KV cache: fill in {STEP}.py. It is not part of the score, and its hints are free."


def _stub(kata: Kata) -> bytes:
    """The whole stub, since nobody could guess the model's parts, and a script that tries it on the mended GPT."""
    return kata.stub.read_bytes() + b"\n\n" + (HERE / "cache_trial.txt").read_bytes()


def hand_out(interview: Interview) -> None:
    kata = find_kata(STEP)
    with interview.locked():
        if not interview.ending:
            stub = _stub(kata)
            write_new(interview.folder / kata.file, stub)
            interview.add_version(kata.file, stub, interview.started)  # where `reset` looks, and not seen as a save
            interview.add("ending", {"step": kata.id})


def is_untouched(interview: Interview) -> bool:
    file = find_kata(STEP).file
    return interview.files_at().get(file) == interview.files_at(interview.started).get(file)


def _as_a_round(plan: Plan) -> Plan:
    return replace(plan, steps=[STEP], minutes=find_kata(STEP).about["minutes"])


def add_to(assessment: Assessment, interview: Interview, grade: Grade) -> Assessment:
    """With the cache marked as it stands now, and the points left as they were."""
    cache = build.assess_files(_as_a_round(interview.plan), interview.files_at(), grade, [])
    return replace(
        assessment,
        verdicts=assessment.verdicts + cache.verdicts,
        findings=assessment.findings + cache.findings,
        ladders=assessment.ladders | cache.ladders,
        practise=assessment.practise + cache.practise,
        ending=f"The KV cache, which is not part of the score: {cache.lines[0].outcome}.",
    )


def conclude(assessment: Assessment, interview: Interview, grade: Grade) -> Assessment:
    """For the debrief. Whoever did not get to the cache is asked for it there."""
    if interview.plan.round != "debug":
        return assessment
    if not is_untouched(interview) and interview.ending:
        return add_to(assessment, interview, grade)
    invitation = f"Now add a KV cache, as the interviewer would ask next: gptkata interview --steps {STEP}"
    return replace(assessment, ending=invitation)


def sheet(plan: Plan) -> list[Section]:
    cue = (
        "When the bugs are fixed, say: “Now add a KV cache.” A check that passes hands out its file. "
        "It is not part of the score."
    )
    return [Section("The ending", [cue]), *build.sheet(_as_a_round(plan), is_scored=False)]
