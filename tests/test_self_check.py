"""Every stub is unwritten, every right answer passes, and every known mistake is caught and named."""

import ast
import doctest
import tomllib

import pytest
from support import ALL_SOLUTIONS, ANSWERS, SOLUTIONS, edited, files_in, messages

from gptkata.grader.engine.catalogue import mistakes_of
from gptkata.grader.engine.kata import all_katas, read_toml
from gptkata.grader.engine.submission import kata_of_file

KATAS = pytest.mark.parametrize("kata", all_katas(), ids=lambda kata: kata.id)
FORMS = [
    pytest.param(kata, mistake, form, id=f"{kata.id}-{mistake.id}-{number}")
    for kata in all_katas()
    for mistake in mistakes_of(kata).values()
    for number, form in enumerate(mistake.forms)
]
UNSEEN = tomllib.loads((ANSWERS / "unseen_bugs.toml").read_text(encoding="utf-8"))["bug"]


@KATAS
def test_a_stub_is_todo(grade, kata):
    step = grade(kata.id, {each.file: each.stub.read_bytes() for each in all_katas() if each.number or each == kata})
    assert step.status == "todo"
    assert {check.status for check in step.checks} <= {"todo", "skip"}


@KATAS
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_a_solution_passes(grade, kata, seed):
    step = grade(kata.id, ALL_SOLUTIONS, seed)
    assert step.status == "pass", messages(step)
    assert [check.name for check in step.checks] == kata.check_names()


@KATAS
def test_the_examples_in_a_stub_hold_for_the_solution(kata, monkeypatch):
    monkeypatch.syspath_prepend(kata.solution.parent)
    names = {}
    exec(ALL_SOLUTIONS[kata.file], names)
    parts = [node for node in ast.parse(kata.stub.read_bytes()).body if hasattr(node, "name")]
    text = "\n\n".join(ast.get_docstring(part) for part in parts)
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, names, kata.id, None, 0))
    assert outcome.attempted and not outcome.failed


@KATAS
def test_each_part_has_three_hints_and_the_lesson_fits_a_screen(kata):
    parts = [node.name for node in ast.parse(kata.stub.read_bytes()).body if hasattr(node, "name")]
    hints = read_toml(kata.folder / "hints.toml")
    assert {part: len(entry["hints"]) for part, entry in hints.items()} == dict.fromkeys(parts, 3)
    lines = (kata.folder / "lesson.md").read_text(encoding="utf-8").splitlines()
    assert len(lines) <= 22 and max(map(len, lines)) < 80


@pytest.mark.parametrize("folder", sorted((ANSWERS / "right").iterdir()), ids=lambda folder: folder.name)
def test_a_differently_written_answer_passes(grade, folder):
    files = files_in(folder)
    steps = [grade(kata.id, files) for kata in all_katas() if kata.file in files]
    assert steps and all(step.status == "pass" for step in steps), [messages(step) for step in steps]


def test_the_catalogue_is_large_and_its_ids_are_unique():
    ids = [name for kata in all_katas() for name in mistakes_of(kata)]
    assert len(ids) == len(set(ids)) >= 100


@pytest.mark.parametrize(("kata", "mistake", "form"), FORMS)
def test_a_catalogued_mistake_is_named_as_itself(grade, kata, mistake, form):
    step = grade(kata.id, edited(kata.id, *form))
    assert step.status == "fail"
    assert list(step.mistakes) == [mistake.id], messages(step)
    assert mistake.why in messages(step)


@pytest.mark.parametrize("bug", UNSEEN, ids=lambda bug: bug["name"])
def test_a_bug_planted_without_sight_of_the_catalogue_is_named(grade, bug):
    kata = kata_of_file(bug["file"])
    step = grade(kata.id, edited(kata.id, *bug["edits"], base=files_in(ANSWERS / "right" / "three_projections")))
    assert step.status == ("pass" if bug.get("allowed") else "fail")
    assert sorted(step.mistakes) == bug["named"], messages(step)


def test_two_mistakes_in_one_function_are_both_named(grade):
    edits = [(" / math.sqrt(q.size(-1))", ""), ("masked_softmax(scores, mask)", "scores.softmax(-1)")]
    assert set(grade("step3", edited("step3", *edits)).mistakes) == {"no-scale", "no-mask"}


def test_an_unknown_mistake_is_located_and_not_named(grade):
    step = grade("step3", edited("step3", ("weights @ v", "weights @ v.sin()")))
    assert step.status == "fail" and not step.mistakes
    assert "the result at [0, 0] is" in messages(step)


def test_a_seed_repeats_a_run_and_another_seed_does_not(grade):
    files = edited("step3", ("weights @ v", "weights @ v.sin()"))
    first, again, other = (messages(grade("step3", files, seed)) for seed in (5, 5, 6))
    assert first == again != other


def test_the_four_classic_checks_show_what_they_measured(grade):
    measured = {c.name: c.measured for step in ("5", "6", "7") for c in grade(step, SOLUTIONS).checks}

    def of(words):
        return [value for name, value in measured.items() if words in name]

    assert of("462,720") == ["462,720", "462,720"]
    assert 4.5 < float(of("first loss")[0].split(",")[0]) < 4.65
    assert float(of("overfit one batch")[0].split()[0]) < 0.1
    assert of("mask invariance") == ["moved by 0"]


def test_a_second_mistake_is_found_when_it_shows_in_only_some_calls(grade):
    edits = [(" + context * d", ""), ("0 if tied else vocab_size * d", "0")]
    assert set(grade("step6", edited("step6", *edits)).mistakes) == {"count-no-positions", "count-ignores-untied"}


def test_half_of_a_pair_that_is_a_coincidence_is_not_named(grade):
    catalogue = mistakes_of(kata_of_file("step3_attention.py"))
    planted = ("scale-by-width", "heads-and-size-swapped")
    named = grade("step3", edited("step3", *(edit for name in planted for edit in catalogue[name].edits))).mistakes
    assert named and set(named) <= set(planted)


def test_lower_casing_is_not_taken_for_an_unsorted_vocabulary(grade):
    catalogue = mistakes_of(kata_of_file("step1_tokenizer.py"))
    planted = ("vocab-size-is-a-method", "characters-lower-cased")
    named = grade("step1", edited("step1", *(edit for name in planted for edit in catalogue[name].edits))).mistakes
    assert named and set(named) <= set(planted)
