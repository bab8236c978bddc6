"""Mistakes are named by behaviour, so each must be named in an answer that is written differently from the solution."""

import pytest
from support import ANSWERS, edited, files_in, messages, one_in

from gptkata.grader.engine.catalogue import mistakes_of
from gptkata.grader.engine.kata import core_track, read_toml

OTHER_ANSWER = files_in(ANSWERS / "right" / "three_projections")
REPLANTED = read_toml(ANSWERS / "replanted.toml")


def test_every_mistake_in_the_catalogue_is_replanted():
    replanted = {step: set(entries) for step, entries in REPLANTED.items()}
    assert replanted == {kata.id: set(mistakes_of(kata)) for kata in core_track()}


CASES = one_in(6, [(step, mistake) for step in REPLANTED for mistake in REPLANTED[step]])


@pytest.mark.parametrize(("step", "mistake"), CASES)
def test_a_replanted_mistake_is_named_as_itself(grade, step, mistake):
    result = grade(step, edited(step, *REPLANTED[step][mistake], base=OTHER_ANSWER))
    assert result.status != "pass"
    assert list(result.mistakes) == [mistake], messages(result)
