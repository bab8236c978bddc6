"""Every kata goes through the code of `gptkata prove`, a case at a time so that the cases can run side by side."""

import re
import tomllib

import pytest
from support import ANSWERS, SOLUTIONS, edited, files_in, messages, thorough_if

from gptkata.grader.engine.catalogue import mistakes_of
from gptkata.grader.engine.kata import all_katas
from gptkata.grader.engine.submission import kata_of_file
from gptkata.grader.modes.proving.cases import cases_of, other_answers
from gptkata.grader.modes.proving.materials import requirements_of
from gptkata.grader.modes.proving.proof import objection_to

UNSEEN = [
    pytest.param(
        bug, base or files_in(ANSWERS / "right" / bug["answer"]), id=bug["name"], marks=thorough_if(number % 2)
    )
    for file, base in (
        ("unseen_bugs.toml", files_in(ANSWERS / "right" / "three_projections")),
        ("unseen_follow_up_bugs.toml", SOLUTIONS),
        ("restyled_follow_up_bugs.toml", None),
    )
    for number, bug in enumerate(tomllib.loads((ANSWERS / file).read_text(encoding="utf-8"))["bug"])
]


# Other seeds are for benchmarks/seeds.py. CI plants each mistake in its first form only.
CASES = [
    pytest.param(case, id=f"{kata.id}-{case.label}", marks=thorough_if(re.search(r"\(form (?!1\))", case.label)))
    for kata in all_katas()
    for case in cases_of(kata)
]


@pytest.mark.parametrize("case", CASES)
def test_a_case_gets_the_verdict_that_is_due(host, case):
    assert objection_to(case, 1, host.grade) is None


@pytest.mark.parametrize("kata", all_katas(), ids=lambda kata: kata.id)
def test_a_kata_has_all_its_materials(kata):
    assert [objection for requirement in requirements_of(kata) for objection in requirement(kata)] == []


def test_every_folder_of_right_answers_is_graded():
    assert {path.parent for kata in all_katas() for path in other_answers(kata)} == set((ANSWERS / "right").iterdir())


def test_the_catalogue_is_large():
    assert sum(len(mistakes_of(kata)) for kata in all_katas()) >= 100


@pytest.mark.parametrize(("bug", "base"), UNSEEN)
def test_a_bug_planted_without_sight_of_the_catalogue_is_named(grade, bug, base):
    kata = kata_of_file(bug["file"])
    step = grade(kata.id, edited(kata.id, *bug["edits"], base=base))
    assert step.status == ("pass" if bug.get("allowed") else "fail")
    assert sorted(step.mistakes) == bug["named"], messages(step)


@pytest.mark.parametrize(("mask", "whose"), [(SOLUTIONS["step2_mask.py"], "yours"), ("", "kit")], ids=["own", "lent"])
def test_lazy_imports_find_the_earlier_steps(grade, mask, whose):
    files = {name: re.sub(r"(?m)^(?=import |from )", "lazy ", text) for name, text in SOLUTIONS.items()}
    step = grade("step4", files | {"step2_mask.py": mask})
    assert (step.status, step.uses) == ("pass", {"step2": whose, "step3": "yours"})


def test_two_mistakes_in_one_function_are_both_named(grade):
    edits = [(" / math.sqrt(q.size(-1))", ""), ("masked_softmax(scores, mask)", "scores.softmax(-1)")]
    assert set(grade("step3", edited("step3", *edits)).mistakes) == {"no-scale", "no-mask"}


def test_an_unknown_mistake_is_located_and_not_named(grade):
    step = grade("step3", edited("step3", ("weights @ v", "weights @ v.sin()")))
    assert step.status == "fail" and not step.mistakes
    assert "the result at [0, 0] is" in messages(step)


def test_a_count_that_is_off_by_one_is_not_called_a_float(grade):
    step = grade("step6", edited("step6", ("norm + head", "norm + head + 1")))
    assert step.status == "fail" and not step.mistakes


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
