"""Decides whether a typed answer is right. What can't be decided is None, so that it is asked for again."""

import math
import re
from contextlib import suppress
from decimal import Decimal

from gptkata.grader.modes.interview.oral.arithmetic import Unreadable, evaluate
from gptkata.grader.modes.interview.oral.question import LETTERS, Question
from gptkata.grader.modes.interview.oral.typed import is_lone_number, number_readings, shape_readings, tidy

LONGEST_ANSWER = 200
FEWEST_DIGITS = 2
_FEWEST_DIGITS_IF_CUT_OFF = 3
_ROUGH_SUM_TOLERANCE = 0.05
_ROUNDED_TERM = re.compile(r"\.\d|\de|000\b")


def _is_rounding_of(written: str, truth: float) -> bool:
    """Every digit that is written must be right. A whole number's closing zeros only hold places."""
    given, true = Decimal(written), Decimal(f"{truth:.14g}")
    mantissa = written.partition("e")[0]
    digits = len((given if "." in mantissa else given.normalize()).as_tuple().digits)
    last_place = Decimal(10) ** (true.adjusted() - max(digits, FEWEST_DIGITS) + 1)
    is_cut_off = digits >= _FEWEST_DIGITS_IF_CUT_OFF and 0 <= true - given < last_place  # 462K for 462,720
    return abs(true - given) <= last_place / 2 or is_cut_off


def _matches(reading: str, truth: float, exact: bool) -> bool | None:
    value = evaluate(reading)
    if math.isclose(value, truth, rel_tol=1e-12):
        return True
    if exact or not math.isclose(value, truth, rel_tol=0.5):
        return False
    if is_lone_number(reading):
        return _is_rounding_of(reading, truth)
    # `38.6M / 124M` may be the right method or a near miss, and only its result can tell.
    is_rough = _ROUNDED_TERM.search(reading) and math.isclose(value, truth, rel_tol=_ROUGH_SUM_TOLERANCE)
    return None if is_rough else False


def _is_right_number(question: Question, text: str) -> bool | None:
    truth = question.values[0]
    truths = [truth, truth * 100] if question.percent and not re.search("%|cent", text) else [truth]
    verdicts: set[bool | None] = set()
    for reading in number_readings(text):
        with suppress(Unreadable):
            verdicts |= {_matches(reading, truth, question.exact) for truth in truths}
    if True in verdicts:
        return True
    return False if verdicts == {False} else None


def _is_right_shape(question: Question, text: str) -> bool | None:
    readings = shape_readings(text, question.sizes)
    return question.values in readings if readings else None


def _is_right_choice(question: Question, text: str) -> bool | None:
    for index, (letter, choice) in enumerate(zip(LETTERS, question.choices, strict=False)):
        words = re.escape(tidy(choice))
        if re.fullmatch(rf"(?:(?:option|answer|it'?s):? )?[(\[]?{letter}[)\].:]?(?: {words})?|{words}", text):
            return index == question.values[0]
    return None


def is_right(question: Question, typed: str) -> bool | None:
    """None for an answer that can't be read, and for an open question, which only its answerer can mark."""
    if question.kind == "open" or len(typed) > LONGEST_ANSWER:
        return None
    if question.kind == "choice":
        return _is_right_choice(question, tidy(typed))
    result = tidy(re.split("[=≈~]", typed)[-1])  # in `64 * 64 = 4096`, the rest is working
    return (_is_right_number if question.kind == "number" else _is_right_shape)(question, result)
