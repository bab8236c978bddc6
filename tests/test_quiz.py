import json
import math
from collections import Counter
from dataclasses import asdict

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import gptkata

from gptkata.grader.commands import quiz
from gptkata.grader.engine.kata import all_katas
from gptkata.grader.modes.interview.oral import Question, bank, draw, is_right
from gptkata.grader.modes.review import schedule

SIZES = {"B": 2, "T": 50, "d": 96, "h": 4, "hs": 24, "L": 2, "V": 50257}
SHARE = 50257 * 768 / 124439808


def number(value, **options):
    return Question("id", "step1", "number", "", "", values=[value], **options)


def shape(*axes):
    return Question("id", "step1", "shape", "", "", values=list(axes), sizes=SIZES)


CHOICE = Question("id", "step1", "choice", "", "", values=[1], choices=["a residual is missing", "x[i + 1]", "key"])

# question, right answers, wrong answers, answers that must be asked for again
TYPED = [
    (
        number(462720),
        "462,720|462 720|462\u202f720|462_720|462'720|462.720|462720.0|463k|462K|0.46M|~460,000|462,720 parameters.",
        "462,721|462,528|462.7|461k|470k|0.5M|500000|-462720|4,627,200|462,720%|463M|0",
        "|lots|462,720 or 471,744|46 27 20|not 462720|nan|inf|1e999|9^9^9|1/0|ln(0)|(462720|__import__('os')",
    ),
    (
        number(124439808),
        "124M|124 million|1.24e8|1.24E+08|1.24 × 10^8|1.24*10**8|1.24×10⁸|0.124B|124.4m|124,4M|about 120M|≈124M",
        "100M|1e8|0.1B|125M|123M|124.0M|124.5M|124|124k|124B|163M|1.24e7|1e-999999999",
        "124 MB",
    ),
    (
        number(math.log(94)),
        "ln(94)|ln 94|ln94|log(94)|-ln(1/94)|math.log(94)|4.5|4.54|4,54|4.543 nats|ln V = 4.54|4.54 (ln 94)",
        "ln(95)|ln(93)|log2(94)|log10(94)|4.6|4.50|5|4|94|-4.54|ln(94) = 6.55|ln(94) ~ 5|6.55 (ln 94)",
        "ln V|4.54 bits|4.5-ish",
    ),
    (
        number(SHARE, percent=True),
        "31%|31 %|31|0.31|.31|31.0 percent|31,02%|50257*768/124439808",
        "30%|32%|0.31%|3.1|1/3|69%",
        "38.6M/124M",
    ),
    (number(4096), "4096|4,096|64*64|64 x 64|64x64|64^2|64²|2**12|4K|4.1k|64*64 = 4096", "4095|4000|64|2080|5k", "T^2"),
    (number(1936, exact=True), "1936|1,936|2000 - 64", "1937|1935|1900|1.9k|2000", ""),
    (number(4, exact=True), "4|four|4x|x4|4×|4 times|4-fold|fourfold|sqrt(16)|√16", "2|two|4.1|16|4%", "forty"),
    (
        shape(2, 50, 96),
        "(B, T, d)|b,t,d|[B, T, C]|(B, T, E)|B x T x d|BxTxd|B×T×d|B T d|B*T*d|(2, 50, 96)|torch.Size([2, 50, 96])"
        "|(batch size, seq_len, d_model)|2x50x96|(B, T, h*hs)|(B, 50, d,)|shape = (B, T, d)|batch x context x width",
        "(T, B, d)|(B, T)|(B, T, V)|(B, T, 4d)|(B*T, d)|(B, T, d, 1)|(2, 50, 97)|9600",
        "|()|(B, T, what)|(B, L, d)|(B, T, d",
    ),
    (shape(2, 4, 50, 24), "(B, h, T, d/h)|(B, H, T, d // h)|B, nh, T, hs|2 4 50 24", "(B, T, h, hs)|(B, h, T, d)", ""),
    (shape(2, 50, 384), "(B, T, 4d)|(B, T, 4 * d)|B x T x 4d|(2,50,384)|(B, T, 4 x d)", "(B, T, 4, d)", ""),
    (shape(100, 50257), "(B*T, V)|(BT, V)|(B x T, V)|(100, 50,257)|100 x 50,257|(B*T) x V", "(B, T, V)|(V, B*T)", ""),
    (CHOICE, "b|B|b)|(b)|b.|option b|x[i + 1]|b) x[i + 1]", "a|c|a residual is missing|Key", "|d|a or b|b) key|2"),
]


@pytest.mark.parametrize(("question", "right", "wrong", "unreadable"), TYPED)
def test_answers_are_read_as_people_type_them(question, right, wrong, unreadable):
    groups = {True: right, False: wrong, None: unreadable}
    expected = {typed: verdict for verdict, group in groups.items() for typed in group.split("|")}
    assert {typed: is_right(question, typed) for typed in expected} == expected


@settings(max_examples=300, deadline=None, database=None)
@given(st.text("0123456789.,e-+*/^()%xkmBTd ²=") | st.text())
def test_no_text_breaks_the_marking(typed):
    for question in (number(462720), number(SHARE, percent=True), shape(2, 50, 96), CHOICE):
        assert is_right(question, typed) in (True, False, None)


@settings(max_examples=200, deadline=None, database=None)
@given(st.integers(1, 10**11), st.integers(2, 8))
def test_a_rounding_is_right_and_a_neighbour_is_not(value, digits):
    assert is_right(number(value), f"{value:.{digits - 1}e}") is True
    assert is_right(number(value), f"{value * 1.11:.{digits}e}") is False
    if (value + 1) % 10:
        assert is_right(number(value), f"{value + 1:,}") is False


def test_the_bank_is_large_and_covers_what_interviewers_ask():
    sections = Counter(entry.section for entry in bank.entries().values())
    assert sections.total() - sections["symptom"] >= 60
    topics = """step5/positions step4/residual step3/square-root step2/mask-before-softmax step4/pre-norm step5/tying
    step1/large-vocabulary step3/quadratic-cost step8/kv-cache step8/crop step1/held-out step5/how-to-test
    step5/walk-through step6/count step6/tying-saves step6/table-share step7/first-loss step3/scores-per-head
    step7/signals step5/logits"""
    assert set(topics.split()) <= set(bank.entries())


@pytest.mark.parametrize("seed", range(20))
def test_every_question_accepts_its_own_answer_and_survives_storage(seed):
    questions = draw(seed, len(bank.entries(all_katas())), all_katas())
    assert len({question.id for question in questions}) == len(questions)
    for question in questions:
        assert Question(**json.loads(json.dumps(asdict(question)))) == question
        assert "{" not in question.text + question.explanation
        if question.kind == "open":
            assert 2 <= len(question.points) <= 9 and is_right(question, question.answer) is None
        else:
            forms = question.answer.split(" = ") if question.kind == "shape" else [question.answer]
            assert all(is_right(question, form) for form in forms)
        if question.kind == "choice":
            assert [is_right(question, letter) for letter in "abcd"].count(True) == 1
            assert [is_right(question, choice) for choice in question.choices].count(True) == 1


def test_a_seed_repeats_and_others_give_fresh_numbers_and_orders():
    assert draw(5) == draw(5) != draw(6)
    assert {question.kind for question in draw(5)} == {"number", "shape", "choice", "open"}
    for entry in bank.entries(all_katas()).values():
        if entry.section != "open":
            assert len({tuple(bank.build(entry.id, seed).values) for seed in range(40)}) >= 4, entry.id


def play(workspace, *lines, seed=3, count=4):
    options = ["--dir", str(workspace), "--seed", str(seed), "--count", str(count)]
    return CliRunner().invoke(quiz.command, options, "".join(f"{line}\n" for line in lines), catch_exceptions=False)


def test_a_quiz_reports_self_marked_answers_apart_and_notes_misses(workspace):
    first, second, third, fourth = draw(3, 4)
    output = play(workspace, "\x1b[2Jwhat", first.answer, "my words", "9", "all", "skip", fourth.answer).output
    assert "I can't mark that" in output and "\x1b" not in output
    assert output.index("my words") < output.index(second.points[0][:30])
    assert "Marked automatically: 2 of 3 right\nSelf-marked: 1 of 1" in output
    assert [item.id for item in schedule.items(workspace)] == [third.id]


@pytest.mark.parametrize(("claim", "covered"), [("1 3", 2), ("1,3", 2), ("1-3", 3), ("2 2", 1), ("none", 0)])
def test_self_marking_counts_the_points_named(workspace, claim, covered):
    assert f"Self-marked: {covered} of " in play(workspace, "skip", "", claim, count=2).output.split("points.")[0]


def test_the_end_of_input_keeps_what_was_answered(workspace):
    result = play(workspace, "0", "half an answer")
    assert result.exit_code == 0 and "The input ended after 1 of 4" in result.output
    assert [item.id for item in schedule.items(workspace)] == [draw(3)[0].id]


def test_a_damaged_history_does_not_stop_the_quiz(workspace):
    (workspace / ".gptkata" / "progress.sqlite").write_text("not a database, and long enough to show it")
    output = play(workspace, "skip", "skip", count=2).output
    assert output.count("was not recorded") == 1 and "Question 2 of 2" in output


def test_a_quiz_needs_no_workspace_and_writes_nothing(tmp_path):
    result = gptkata("quiz", "--seed", 3, "--count", 1, cwd=tmp_path, input=draw(3)[0].answer)
    assert result.returncode == 0 and "1 of 1 right" in result.stdout and not list(tmp_path.iterdir())


@pytest.mark.parametrize("count", [0, 1000])
def test_a_bad_count_is_refused(tmp_path, count):
    result = gptkata("quiz", "--count", count, cwd=tmp_path, input="")
    assert result.returncode == 2 and "must be from 1 to" in result.stderr
