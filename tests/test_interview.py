import json
import os
import re
import runpy
import shutil
import sqlite3
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import ALL_SOLUTIONS, SOLUTIONS, gptkata

from gptkata.cli import main
from gptkata.grader.commands import _interview_clock, _interview_live
from gptkata.grader.engine.catalogue import apply_edits, mistakes_of
from gptkata.grader.engine.kata import all_katas, find_kata
from gptkata.grader.modes.interview import RECORD, debug_round, finishing, places, register, running, snapshots, stubs
from gptkata.grader.modes.interview.plan import PRESETS, make_plan
from gptkata.grader.modes.interview.record import Interview
from gptkata.grader.modes.interview.rounds import oral
from gptkata.grader.modes.practice.history import History
from gptkata.grader.reports import interview as terminal
from gptkata.grader.reports import interview_html
from gptkata.grader.results import GraderFault, UsageProblem

MASK, ATTENTION, CACHE = "step2_mask.py", "step3_attention.py", "kv_cache.py"
MISTAKE = mistakes_of(find_kata("step3"))["scale-by-width"]
WRONG_ATTENTION = apply_edits(SOLUTIONS[ATTENTION], MISTAKE.edits)


class Clock:
    def __init__(self):
        self.now = 2_000_000_000.0

    def __call__(self):
        return self.now

    def advance(self, seconds):
        self.now += seconds


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.setenv("GPTKATA_HOME", str(tmp_path / "register"))
    monkeypatch.setattr(snapshots, "start_in_background", lambda interview: None)
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def screen(tmp_path, clock):
    """A 20-minute attention screen that has just begun."""
    return running.start(make_plan(preset="attention", seed=1), tmp_path / "an interview", clock)


def save(interview, name, text, after=1):
    interview.clock.advance(after)
    (interview.folder / name).write_text(text, encoding="utf-8")
    os.utime(interview.folder / name, (interview.clock(), interview.clock()))


def run(*args, **options):
    return CliRunner().invoke(main, list(map(str, args)), **options)


def run_json(*args):
    result = run(*args, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_presets_add_up_and_stubs_are_bare():
    assert [make_plan(preset=name).minutes for name in PRESETS] == [20, 45, 60]
    assert make_plan(steps=("attention,2",)).steps == ["step2", "step3"]
    for kata in all_katas():
        for text in (stubs.bare(kata), stubs.specification(kata)):
            compile(text, kata.file, "exec")
            assert ">>>" not in text
            assert ("Not allowed" in text) == ("Not allowed" in kata.stub.read_text(encoding="utf-8"))
    assert "square root" not in stubs.bare(find_kata("step3"))


@pytest.mark.parametrize("options", [{"preset": "track"}, {"round": "debug"}, {"round": "oral"}])
def test_untouched_scores_zero(options, clock, host):
    debrief = finishing.submit(running.start(make_plan(**options, seed=3), None, clock), host.grade)
    assert (debrief.score, debrief.max_score, len(debrief.practise)) == (0, 100, 3)
    for finding in debrief.findings:
        assert terminal.place_of(finding) in interview_html.render_debrief(debrief)
    assert len(debrief.findings) == (4 if debrief.round == "debug" else 0)


def test_a_check_keeps_its_diagnosis_for_the_debrief_and_for_review(workspace, clock, host):
    before = {path: path.read_bytes() for path in workspace.glob("*.py")}
    interview = running.start(make_plan(preset="attention", seed=1), workspace, clock)
    save(interview, MASK, SOLUTIONS[MASK], after=120)
    save(interview, ATTENTION, WRONG_ATTENTION, after=300)
    verdicts = running.check(interview, grade=host.grade)
    assert [(each.status, each.crashes) for each in verdicts] == [("pass", []), ("fail", [])]
    hint, charged = running.hint(interview, grade=host.grade)
    assert (hint.texts, charged) == ([MISTAKE.hint], 1)
    assert running.hint(interview, level=1, grade=host.grade)[1] == 0
    save(interview, ATTENTION, SOLUTIONS[ATTENTION], after=60)

    debrief = finishing.submit(interview, host.grade)
    assert (debrief.score, debrief.overtime_score) == (97, None)
    assert [(each.diagnosis, each.fixed) for each in debrief.findings if each.id] == [(MISTAKE.why, True)]
    assert [(stage.spent, stage.budget) for stage in debrief.timeline] == [(120, 300), (360, 900)]
    assert History(workspace).events("interview-mistakes")[0].details == {"mistakes": {MISTAKE.id: MISTAKE.title}}
    assert before == {path: path.read_bytes() for path in workspace.glob("*.py")}


def test_own_crashes_are_shown_and_stay_text(screen, host):
    crashing = SOLUTIONS[MASK] + "\ndef causal_mask(size):\n    raise ValueError('<b>\\x1b[2J')\n"
    save(screen, MASK, crashing)
    save(screen, ATTENTION, "def attention(:\n")
    mask, attention = running.check(screen, grade=host.grade)
    assert "ValueError: <b>" in mask.crashes[0] and "SyntaxError" in attention.crashes[0]
    debrief = finishing.submit(screen, host.grade)
    assert "\x1b[2J" not in terminal.render_debrief(debrief)
    assert "ValueError: &lt;b&gt;" in interview_html.render_debrief(debrief)


def test_with_no_process_running_modification_times_decide(screen, host):
    save(screen, MASK, SOLUTIONS[MASK], after=1199)
    save(screen, ATTENTION, SOLUTIONS[ATTENTION], after=2)
    debrief = finishing.submit(Interview(screen.folder, screen.clock), host.grade)
    assert (debrief.score, debrief.overtime_score) == (25, 100)
    assert [note.split()[0] for note in debrief.notes] == [ATTENTION]


def test_the_snapshotter_settles_the_score_at_the_deadline(screen, clock, host):
    save(screen, MASK, SOLUTIONS[MASK], after=1198)
    snapshots.keep_taking(screen, sleep=clock.advance)
    assert -1 < screen.seconds_left < 0
    save(screen, MASK, "broken in overtime(")
    save(screen, ATTENTION, SOLUTIONS[ATTENTION])
    os.utime(screen.folder / ATTENTION, (screen.started, screen.started))  # as copying in an old file does
    assert running.hint(screen, grade=host.grade)[1] == 0
    debrief = finishing.submit(screen, host.grade)
    assert (debrief.score, debrief.overtime_score, debrief.notes) == (25, 72, [])


def test_slow_grading_is_not_lateness_and_a_fault_leaves_it_open(screen, clock, host):
    def faulty(request):
        clock.advance(60)
        raise GraderFault("out of order")

    save(screen, MASK, SOLUTIONS[MASK], after=1199)
    with pytest.raises(GraderFault):
        finishing.submit(screen, faulty)
    debrief = finishing.submit(places.require_open(screen.folder, clock), host.grade)
    assert (debrief.score, debrief.overtime_score) == (25, None)


def test_a_deleted_file_is_not_lost(screen, host):
    save(screen, MASK, SOLUTIONS[MASK])
    snapshots.take(screen)
    (screen.folder / MASK).unlink()
    debrief = finishing.submit(screen, host.grade)
    assert debrief.score == 25 and "is missing" in debrief.notes[0]
    running.reset(screen, None)
    assert (screen.folder / MASK).read_text(encoding="utf-8") == SOLUTIONS[MASK]


def test_the_next_interview_gets_a_fresh_folder_and_is_compared(screen, clock, host):
    with pytest.raises(UsageProblem, match="already running"):
        running.start(screen.plan, screen.folder, clock)
    finishing.submit(screen, host.grade)
    clock.advance(100)
    second = running.start(screen.plan, screen.folder, clock)
    assert places.require_open(screen.folder, clock).folder == second.folder != screen.folder
    save(second, MASK, SOLUTIONS[MASK])
    assert terminal.comparison(finishing.submit(second, host.grade))[0].startswith("Up 25 points")


def test_bugs_fixed_in_overtime_are_shown_apart(clock, host):
    interview = running.start(make_plan("debug", seed=7), None, clock)
    bugs = [bug["id"] for bug in interview.plan.planted["bugs"]]
    save(interview, "gpt.py", debug_round.plant(bugs[2:]).source)
    snapshots.take(interview)
    save(interview, "gpt.py", debug_round.plant([]).source, after=1800)
    debrief = finishing.submit(interview, host.grade)
    assert (debrief.score, debrief.overtime_score, list(debrief.mistakes)) == (50, 100, bugs[2:])
    assert "saved at 0:01" in debrief.notes[0]


def test_an_oral_round_is_answered_in_its_file(clock, host):
    interview = running.start(make_plan("oral", seed=5), None, clock)
    questions = oral.questions(interview.plan)
    text = (interview.folder / oral.FILE).read_text(encoding="utf-8")
    typed = [question.answer or "my own words" for question in questions]
    save(interview, oral.FILE, re.sub(r"(?m)^Answer (\d+): ", lambda line: line[0] + typed[int(line[1]) - 1], text))
    debrief = finishing.submit(interview, host.grade)
    unmarked = next(answer for answer in debrief.answers if answer.self_marked)
    assert (debrief.score, unmarked.score) == (100, None)
    debrief = finishing.self_mark(interview, unmarked.number, len(unmarked.key_points))
    assert (debrief.score, debrief.answers[unmarked.number - 1].score) == (100, 1)


def test_commands_find_the_interview_and_guard_it(tmp_path, monkeypatch):
    started = run_json("interview", "start", "--round", "debug", "--minutes", 9.5, "--seed", 2, "--dir", tmp_path / "d")
    assert (started["folder"], started["files"], started["seed"]) == (str(tmp_path / "d"), ["gpt.py"], 2)
    assert started["deadline"] - started["started"] == pytest.approx(570)
    assert run_json("interview", "status")["folder"] == started["folder"]
    assert run("interview", "start").exit_code == 2
    monkeypatch.chdir(tmp_path / "d")
    assert "wait for the end" in run("solution", "step3", "--yes").output
    assert "4 bugs" in run("show").output
    assert "gpt.py  fail" in run("check", "gpt.py").output
    assert "cost 3 points" in run("hint").output
    monkeypatch.chdir(tmp_path)
    submitted = run_json("interview", "submit", "--dir", "d")
    assert (submitted["score"], submitted["max_score"]) == (0, 100)
    assert submitted["findings"][0]["title"] in " ".join(
        run("interview", "sheet", "--bugs", 4, "--seed", 2).output.split()
    )
    again = run("interview", "submit", "--dir", "d")
    assert again.exit_code == 2 and "No interview is running" in again.output


def test_the_live_screen_can_be_left_and_taken_up_again(tmp_path):
    left = gptkata("interview", "--preset", "attention", "--dir", tmp_path / "live", input="c")
    (tmp_path / "live" / MASK).write_text(SOLUTIONS[MASK], encoding="utf-8")
    finished = gptkata("interview", input="sy" + "skip\n" * 4)
    assert "not written yet" in left.stdout and "the clock goes on" in left.stdout
    assert "Question 4 of 4" in finished.stdout and "25 of 100" in finished.stdout
    assert "25 of 100" in (tmp_path / "live" / "debrief.html").read_text(encoding="utf-8")


def test_the_end_of_input_keeps_the_answers_so_far():
    assert "Your work is kept" in run("interview", "--round", "oral", "--seed", 5, input="skip\n").output
    assert len(oral.unanswered(places.require_open(None))) == 7
    assert "Practise next" in run("interview", input="skip\n" * 7).output


@pytest.mark.parametrize(
    "options",
    ["--minutes 0", "--minutes -3", "--minutes nan", "--bugs 0", "--steps step99", "--round oral --preset model"],
)
def test_bad_options_make_nothing(options):
    assert run("interview", "start", *options.split()).exit_code == 2
    assert os.listdir() == []


def test_a_damaged_record_gets_a_message(screen):
    (screen.folder / RECORD).write_bytes(b"not a database" * 100)
    result = run("interview", "submit", "--dir", screen.folder)
    assert result.exit_code == 2 and "Your files are safe" in result.output


def test_inside_an_interview_the_bare_command_shows_the_clock_and_list_the_practice_workspace(workspace, monkeypatch):
    monkeypatch.chdir(run_json("interview", "start", "--round", "debug", "--dir", workspace)["folder"])
    assert "left" in run().output and "step1" not in run().output
    (workspace / MASK).write_text("edited")
    assert run_json("list")["exercises"][1]["status"] == "stale"


def test_an_interview_stored_in_format_1_opens_whole(tmp_path):
    (tmp_path / RECORD).parent.mkdir()
    with closing(sqlite3.connect(tmp_path / RECORD)) as connection:
        connection.executescript((Path(__file__).parent / "stored" / "interview-1.sql").read_text(encoding="utf-8"))
    debrief = run_json("interview", "debrief", "--dir", tmp_path)
    assert (debrief["round"], debrief["seed"], debrief["score"]) == ("build", 5, 22)
    assert b"tril" in Interview(tmp_path).files_at()[MASK]


def test_a_broken_part_reads_as_one_clause(clock, host):
    interview = running.start(make_plan("debug", seed=7), None, clock)
    save(interview, "gpt.py", debug_round.plant([]).source + "\ndef causal_mask(size):\n    return None\n")
    text = " ".join(terminal.render_debrief(finishing.submit(interview, host.grade)).split())
    assert "-12.5 broken: `causal_mask` was right, and now" in text and ".:" not in text


def test_the_timeline_says_when_each_bug_was_first_seen_fixed(clock, host):
    interview = running.start(make_plan("debug", seed=7), None, clock)
    bugs = [bug["id"] for bug in interview.plan.planted["bugs"]]
    for left in (bugs[1:], bugs[2:]):
        save(interview, "gpt.py", debug_round.plant(left).source, after=60)
        running.check(interview, grade=host.grade)
    save(interview, "gpt.py", debug_round.plant([bugs[1], bugs[3]]).source, after=60)
    finishing.submit(interview, host.grade)
    debrief = finishing.stored_debrief(interview)
    assert [each.seen_fixed for each in debrief.findings] == [60, 120, None, None]
    times, captions = zip(*terminal.fixes(debrief), strict=True)
    assert times == ("1:00", "2:00", "3:00")
    assert "not fixed at the end" in captions[1] and "final marking" in captions[2]
    assert all("first seen fixed" in report.render_debrief(debrief) for report in (terminal, interview_html))


def test_a_list_of_interviews_stored_in_format_1_is_still_read(tmp_path, screen):
    sample = (Path(__file__).parent / "stored" / "register-1.json").read_bytes()
    (tmp_path / "register" / "interviews" / "0123456789abcdef.json").write_bytes(sample)
    (earlier,) = register.earlier_than(screen)
    assert (earlier.started, earlier.score, list(earlier.mistakes)) == (1796119200.25, 59.5, ["scale-by-width"])
    assert [folder.name for folder in register.started_from(Path("/home/ada/kata"))] == ["2026-12-01-build"]


def test_the_clock_moves_while_a_check_runs(screen, clock, host, monkeypatch):
    redrawn = threading.Event()

    def slow(request):
        clock.advance(60)
        assert redrawn.wait(30)
        return host.grade(request)

    live = _interview_live._CodingScreen(screen, slow)
    monkeypatch.setattr(_interview_clock, "TICK_SECONDS", 0)
    monkeypatch.setattr(live, "_draw_clock", lambda doing: screen.seconds_left == 1140 and redrawn.set())
    live._press("c")
    assert running.last_statuses(screen) == {"step2": "todo", "step3": "todo"}


def test_the_pinned_clock_gives_the_bottom_row_back(capsys, monkeypatch):
    monkeypatch.setenv("LINES", "24")
    monkeypatch.setattr(_interview_clock.click, "echo", lambda text, nl: print(text, end=""))
    with pytest.raises(KeyboardInterrupt), _interview_clock.pinned(lambda: "9:59 left"):
        raise KeyboardInterrupt
    written = capsys.readouterr().out
    assert "\x1b[1;23r\x1b[24;1H9:59 left" in written and "\x1b[r" in written.rpartition("left")[2]


def test_an_enter_after_confirming_the_submit_is_not_an_answer(screen, host, monkeypatch):
    keys = ["s", "y", "\n"]
    monkeypatch.setattr(_interview_live, "_next_key", lambda seconds: keys.pop(0) if keys else None)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    _interview_live._CodingScreen(screen, host.grade).run()
    assert not screen.is_open and not keys


@pytest.mark.parametrize("options", ["--preset attention", "--steps 3,mask --minutes 9", "--bugs 2 --seed 4"])
def test_the_same_command_again_goes_on_with_the_interview(options, monkeypatch):
    conducted = []
    monkeypatch.setattr(
        "gptkata.grader.commands.interview.conduct", lambda interview: conducted.append(interview.folder)
    )
    assert [run("interview", *options.split()).exit_code for _ in range(2)] == [0, 0]
    assert conducted[0] == conducted[1]
    assert "already running" in run("interview", "--preset", "track").output


def test_a_deleted_folder_is_not_called_safe(screen):
    shutil.rmtree(screen.folder)
    with pytest.raises(UsageProblem, match="was deleted or moved"):
        snapshots.take(screen)


def test_a_debug_hint_does_not_speak_of_a_stub(clock, host):
    hint, _ = running.hint(running.start(make_plan("debug", seed=7), None, clock), grade=host.grade)
    assert hint.texts == ["Which part does the docstring name first?"]


def test_a_check_of_the_whole_track_fits_a_small_terminal(clock, host, capsys, monkeypatch):
    monkeypatch.setenv("LINES", "24")
    monkeypatch.setenv("COLUMNS", "80")
    interview = running.start(make_plan(preset="track", seed=1), None, clock)
    save(interview, ATTENTION, SOLUTIONS[ATTENTION] + "\ndef attention(*args, **options):\n    1 / 0\n")
    live = _interview_live._CodingScreen(interview, host.grade)
    live._press("c")
    capsys.readouterr()
    live._draw_page()
    page = capsys.readouterr().out
    assert "ZeroDivisionError" in page and page.count("\n") < 24


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_answers_are_read_however_the_editor_saved_them(encoding):
    assert oral._written("# 1. Why?\r\nAnswer 1: 64\r\n\r\nAnswer 2: b\r\n".encode(encoding)) == {1: "64", 2: "b"}


@pytest.mark.parametrize("mended", [False, True])
def test_a_mistake_made_while_debugging_is_diagnosed_and_reviewed(mended, workspace, clock, host):
    interview = running.start(make_plan("debug", seed=7), workspace, clock)
    given = interview.plan.planted["source"]
    save(interview, "gpt.py", given.replace("GELU", "ReLU").replace("gelu", "relu"))
    assert running.check(interview, grade=host.grade)[0].crashes == []
    if mended:
        save(interview, "gpt.py", given)
    own = finishing.submit(interview, host.grade).findings[-1]
    assert (own.id, own.fixed, own.diagnosis) == ("relu", mended, mistakes_of(find_kata("step4"))["relu"].why)
    assert any("relu" in event.details["mistakes"] for event in History(workspace).events("interview-mistakes"))


def test_the_oral_debrief_tells_skipped_and_late_answers_from_missing_ones(workspace, clock, host):
    interview = running.start(make_plan("oral", seed=5), workspace, clock)
    questions = oral.questions(interview.plan)
    oral.add_reply(interview, 1, oral.Reply(questions[0].id, "skip", 0.0, False))
    clock.advance(3600)
    oral.add_reply(interview, 3, oral.Reply(questions[2].id, "b", 1.0, False))
    debrief = finishing.submit(interview, host.grade)
    assert (debrief.score, debrief.overtime_score, debrief.lines[0].outcome) == (0, 16.7, "skipped")
    assert all("In overtime: b" in report.render_debrief(debrief) for report in (terminal, interview_html))
    assert debrief.practise[0].endswith("gptkata review")


def test_an_error_on_the_live_screen_starts_on_a_new_line(screen, capsys):
    shutil.rmtree(screen.folder)
    with pytest.raises(UsageProblem):
        _interview_live.conduct(screen)
    assert capsys.readouterr().out.endswith("\n")


@pytest.fixture
def debugged(workspace, clock, host):
    """A debug round in which a check has just passed, at 10:00."""
    interview = running.start(make_plan("debug", seed=7, bugs=2), workspace, clock)
    save(interview, "gpt.py", debug_round.plant([]).source, after=600)
    [verdict] = running.check(interview, grade=host.grade)
    assert verdict.status == "pass" and "Now add a KV cache" in terminal.render_verdicts([verdict])
    return interview


def test_the_cache_waits_for_the_bugs_and_the_debrief_asks_for_it(clock, host):
    interview = running.start(make_plan("debug", seed=7, bugs=1), None, clock)
    assert running.check(interview, grade=host.grade)[0].remark == ""
    assert not (interview.folder / CACHE).exists()
    assert finishing.submit(interview, host.grade).ending.endswith("gptkata interview --steps kv_cache")


def test_the_cache_is_marked_and_reviewed_but_not_scored(debugged, workspace, host):
    assert [each.status for each in running.check(debugged, grade=host.grade)] == ["pass"]
    mistake = next(iter(mistakes_of(find_kata(CACHE)).values()))
    save(debugged, CACHE, apply_edits(ALL_SOLUTIONS[CACHE], mistake.edits), after=60)
    assert [each.status for each in running.check(debugged, grade=host.grade)] == ["pass", "fail"]
    hint, charged = running.hint(debugged, grade=host.grade)
    assert (hint.texts, charged) == ([mistake.hint], 0)
    save(debugged, CACHE, ALL_SOLUTIONS[CACHE], after=3600)
    finishing.submit(debugged, host.grade)
    debrief = finishing.stored_debrief(debugged)
    assert debrief.score == 100 and debrief.ending.endswith("passes.")
    assert all(debrief.ending in report.render_debrief(debrief) for report in (terminal, interview_html))
    assert [(each.name, each.planned_start, each.budget) for each in debrief.timeline][1] == ("kv_cache", 600, 300)
    assert (debrief.findings[-1].id, debrief.findings[-1].fixed) == (mistake.id, True)
    assert mistake.id in History(workspace).events("interview-mistakes")[0].details["mistakes"]


def test_the_cache_runs_on_the_mended_gpt_and_can_be_reset(debugged, monkeypatch, capsys):
    given = (debugged.folder / CACHE).read_text(encoding="utf-8")
    save(debugged, CACHE, ALL_SOLUTIONS[CACHE] + given[given.index("if __name__") :])
    monkeypatch.syspath_prepend(debugged.folder)
    runpy.run_path(str(debugged.folder / CACHE), run_name="__main__")
    del sys.modules["gpt"]
    moved, without, cached = capsys.readouterr().out.splitlines()
    assert float(re.search(r"by (\S+);", moved)[1]) < 1e-4 and without.split(":")[1].split() == cached.split()[3:]
    running.reset(debugged, "kv_cache")
    assert (debugged.folder / CACHE).read_text(encoding="utf-8") == given


def test_a_round_of_follow_ups_is_built_and_asked_about(clock, host):
    interview = running.start(make_plan(steps=("rope,kv-cache",), seed=1, follow_ups=True), None, clock)
    assert {question.id.partition("/")[0] for question in oral.questions(interview.plan)} <= {"rope", "kv_cache"}
    for file in interview.files:
        save(interview, file, ALL_SOLUTIONS[file])
    assert finishing.submit(interview, host.grade).score == 100
    asked = make_plan("oral", steps=("rope",))
    assert {question.id.partition("/")[0] for question in oral.questions(asked)} == {"rope"}
    assert asked.minutes == 2 * len(asked.questions)
