import io
import struct

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from gptkata.grader.engine.judge.likeness import FORM_ONLY, difference
from gptkata.grader.engine.worker import wire

leaves = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
values = st.recursive(
    leaves | st.lists(st.floats(width=32), max_size=4).map(torch.tensor),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text() | st.integers(), inner),
    max_leaves=8,
)
quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@quick
@given(values)
def test_plain_values_cross_the_wire_unchanged(value):
    assert repr(wire.receive(io.BytesIO(wire.encode(value)))) == repr(value)


@quick
@given(values, values)
def test_any_two_values_can_be_compared_and_a_wrong_form_is_never_a_match(got, expected):
    assert difference(expected, expected, 1e-4) is None
    assert difference(got, expected, 1e-4) or not difference(got, expected, FORM_ONLY)


def test_other_objects_cross_as_their_type_name_only():
    assert wire.receive(io.BytesIO(wire.encode([object(), {1}]))) == [wire.Opaque("object"), wire.Opaque("set")]


def test_an_oversized_message_is_refused_before_it_is_read():
    with pytest.raises(wire.TooLarge):
        wire.receive(io.BytesIO(struct.pack("<QQ", 2**60, 0)))
