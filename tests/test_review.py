import json
import time

import pytest
from click.testing import CliRunner
from support import SOLUTIONS, edited, files_in, gptkata

from gptkata.grader.commands import _reviewing, review
from gptkata.grader.engine.catalogue import mistakes_of
from gptkata.grader.engine.kata import all_katas, find_kata
from gptkata.grader.modes.interview import oral
from gptkata.grader.modes.interview.oral import bank
from gptkata.grader.modes.practice import checking
from gptkata.grader.modes.practice.history import History
from gptkata.grader.modes.review import schedule
from gptkata.grader.modes.review.drills import Drill, home_of

DAY = 86400
QUESTION = "step7/first-loss"
MASK = find_kata("step2")


class Clock:
    def __init__(self):
        self.now = time.time() + 3600  # after the events that History stamps by itself

    def __call__(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(review, "clock", clock := Clock())
    return clock


def answer(workspace, clock, score, in_review=False, question=QUESTION):
    oral.record(workspace, bank.build(question, 1), oral.Reply(question, "", score, False), clock, in_review)


def miss_in_interview(workspace, mistake="mask-hides-self", step="step2"):
    History(workspace).add("interview-mistakes", {step: {"mistakes": {mistake: "a title"}}})


def run_review(workspace, *options, typed=""):
    result = CliRunner().invoke(review.command, ["--dir", str(workspace), *options], typed, catch_exceptions=False)
    return " ".join(result.output.split())


def test_only_missed_questions_come_back(workspace, clock):
    answer(workspace, clock, 1, question="step7/signals")
    answer(workspace, clock, 2 / 3, question="step4/residual")
    answer(workspace, clock, 1 / 3, question="step5/tying")
    answer(workspace, clock, 0)
    assert [item.id for item in schedule.items(workspace) if item.is_due(clock())] == ["step5/tying", QUESTION]


def test_gaps_grow_with_each_success_and_shrink_after_a_miss(workspace, clock):
    answer(workspace, clock, 0)
    gaps = []
    for score in (1, 1, 1, 1, 0):
        clock.now = schedule.items(workspace)[0].due
        answer(workspace, clock, score, in_review=True)
        gaps.append(round((schedule.items(workspace)[0].due - clock.now) / DAY))
    assert 1 <= gaps[0] < gaps[1] < gaps[2] < gaps[3]
    assert 1 <= gaps[4] < gaps[3]


def test_the_command_asks_what_is_due_and_then_waits(workspace, clock):
    answer(workspace, clock, 0, question="step7/dropout-off")
    assert "Right" in run_review(workspace, typed="model.eval()\n")
    assert "Question" not in (output := run_review(workspace)) and "The next review is on" in output
    assert "Question 1 of 1" in run_review(workspace, "--all")
    clock.now += 2 * DAY
    assert "Question 1 of 1" in run_review(workspace)


def test_the_end_of_input_leaves_the_rest_due(workspace, clock):
    answer(workspace, clock, 0)
    answer(workspace, clock, 0, question="step7/signals")
    output = run_review(workspace, typed="skip\n")
    assert "The input ended" in output and "1 still due" in output
    assert [item["is_due"] for item in json.loads(run_review(workspace, "--json"))["items"]] == [True, False]


def test_a_practice_mistake_becomes_a_drill_once_the_step_passes(workspace, clock, host):
    wrong = edited("step2", *mistakes_of(MASK)["mask-hides-self"].edits)[MASK.file]
    (workspace / MASK.file).write_text(wrong)
    checking.check(workspace, [MASK], grade=host.grade)
    assert "wait until your own answer passes" in run_review(workspace)
    (workspace / MASK.file).write_text(SOLUTIONS[MASK.file])
    checking.check(workspace, [MASK], grade=host.grade)
    assert [(item.id, item.is_due(clock())) for item in schedule.items(workspace)] == [("mask-hides-self", True)]


def test_a_drill_is_marked_by_behaviour_and_leaves_practice_alone(workspace, clock, host):
    miss_in_interview(workspace)
    before = files_in(workspace)
    drill = Drill(workspace, "mask-hides-self", clock)
    assert list(drill.check(host.grade).mistakes) == ["mask-hides-self"]
    assert schedule.items(workspace)[0].is_due(clock()) and not drill.was_helped
    own_way = "torch.arange(size)[:, None] >= torch.arange(size)"
    drill.path.write_text(edited("step2", ("torch.ones(size, size, dtype=torch.bool).tril()", own_way))[MASK.file])
    assert drill.check(host.grade).status == "pass"
    assert not schedule.items(workspace)[0].is_due(clock())
    assert files_in(workspace) == before and History(workspace).events("check") == []


def test_a_later_step_runs_on_the_kit_and_not_on_the_stubs(workspace, clock, host):
    drill = Drill(workspace, "post-norm", clock)
    assert drill.check(host.grade).status == "fail"
    drill.path.write_text(SOLUTIONS[drill.kata.file])
    assert drill.check(host.grade).status == "pass"


def test_an_unfinished_drill_keeps_its_edits_and_its_hint_and_a_finished_one_starts_afresh(workspace, clock):
    first = Drill(workspace, "mask-hides-self", clock)
    planted = first.path.read_text()
    first.path.write_text("# half done")
    first.hint()
    resumed = Drill(workspace, "mask-hides-self", clock)
    assert (resumed.path.read_text(), resumed.was_helped) == ("# half done", True)
    resumed.give_up()
    fresh = Drill(workspace, "mask-hides-self", clock)
    assert (fresh.path.read_text(), fresh.was_helped, first.path.read_text()) == (planted, False, "# half done")


def test_the_prompt_copes_with_a_deleted_or_broken_file_and_names_the_bug_last(
    workspace, clock, host, monkeypatch, capsys
):
    miss_in_interview(workspace)
    drill = Drill(workspace, "mask-hides-self", clock)
    moves = [drill.path.unlink, lambda: None, lambda: drill.path.write_text("def (")]
    moves.append(lambda: drill.path.write_text(SOLUTIONS[MASK.file]))

    def edit_and_press_enter(prompt):
        moves.pop(0)()
        return ""

    monkeypatch.setattr(_reviewing, "read_line", edit_and_press_enter)
    _reviewing.run(workspace, schedule.items(workspace), clock, host.grade)
    before, after = " ".join(capsys.readouterr().out.split()).split("Fixed.")
    assert "written afresh" in before and "Not yet" in before and "SyntaxError" in before
    assert drill.mistake.why in after and drill.mistake.why not in before and drill.mistake.id not in before


def test_giving_up_shows_the_fix_and_brings_the_drill_back_tomorrow(workspace, clock):
    miss_in_interview(workspace)
    assert "+ return torch.ones(size, size, dtype=torch.bool).tril()" in run_review(workspace, typed="a\n")
    assert schedule.items(workspace)[0].due == pytest.approx(clock() + DAY, abs=1)


def test_rechecking_an_old_file_is_no_lapse_but_a_new_one_is(workspace):
    def check(digest):
        details = {"digest": digest, "status": "fail", "mistakes": {"mask-hides-self": ""}}
        History(workspace).add("check", {"step2": details})

    check("one")
    Drill(workspace, "mask-hides-self", time.time).give_up()
    check("one")
    assert not schedule.items(workspace)[0].is_due(time.time())
    check("two")
    assert schedule.items(workspace)[0].is_due(time.time())


def test_a_common_slip_is_drilled_where_it_can_be_planted_and_an_unknown_one_is_left_out(workspace):
    miss_in_interview(workspace, "no-super-init", "step5")
    miss_in_interview(workspace, "dropped-from-the-catalogue")
    assert [(item.id, item.step) for item in schedule.items(workspace)] == [("no-super-init", "step3")]


def test_every_mistake_has_one_home():
    assert all(home_of(name) == kata for kata in all_katas() for name in mistakes_of(kata))


def test_review_without_a_history_says_what_to_do(tmp_path):
    result = gptkata("review", cwd=tmp_path)
    assert result.returncode == 2 and "gptkata init" in result.stderr
    (tmp_path / MASK.file).write_text("")
    result = gptkata("review", cwd=tmp_path)
    assert result.returncode == 2 and "No history is kept" in result.stderr
