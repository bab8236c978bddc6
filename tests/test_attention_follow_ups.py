"""The attention follow-ups: solutions against torch and transformers, and verdicts on answers in other styles."""

from types import SimpleNamespace

import pytest
import torch
from support import ANSWERS, edited, messages
from torch.nn.functional import scaled_dot_product_attention as library_attention

from gptkata.grader.engine.catalogue import apply_edits
from gptkata.grader.engine.judge.reference import right_sources, solution_module
from gptkata.grader.engine.kata import find_kata, read_toml

VARIANTS = read_toml(ANSWERS / "attention_variants.toml")


@pytest.mark.parametrize(("kata", "name"), [(kata, name) for kata in VARIANTS for name in VARIANTS[kata]])
def test_an_answer_gets_the_verdict_that_is_due(grade, kata, name):
    variant = VARIANTS[kata][name]
    files = edited(kata, *variant.get("edits", []), base={})
    files[f"{kata}.py"] += variant.get("code", "")
    step = grade(kata, files)
    due = ("fail", variant["named"]) if "named" in variant else ("pass", [])
    assert (step.status, sorted(step.mistakes)) == due, messages(step)
