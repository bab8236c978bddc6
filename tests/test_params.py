import subprocess
import sys
from dataclasses import replace

import pytest
from runs import as_json, call, refusal

from gptkata.grader.modes.training.model import ConfigurableGPT
from gptkata.grader.modes.training.shape import Shape, break_down


def parts_of(sizes):
    return {part["name"]: part["tied"] for part in sizes["parts"]}


def test_the_exercises_model():
    sizes = as_json("params")
    assert (sizes["parameters"], sizes["untied"], sizes["attention_scores_per_head"]) == (462_720, 471_744, 4_096)
    assert round(sizes["uniform_loss"], 3) == 4.543


def test_the_exercises_model_with_gpt2s_vocabulary():
    sizes = as_json("params", "--vocab-size", 50_257)
    assert (sizes["parameters"], parts_of(sizes)["token table"]) == (5_278_368, 4_824_672)
    assert "4,824,672   91.4%" in call("params", "--vocab-size", 50_257).stdout


def test_gpt2_small():
    sizes = as_json("params", "--preset", "gpt2")
    assert (sizes["parameters"], sizes["tied"], sizes["untied"]) == (124_439_808, 124_439_808, 163_037_184)
    assert (parts_of(sizes)["token table"], parts_of(sizes)["blocks"]) == (38_597_376, 85_054_464)
    assert sizes["attention_scores_per_head"] == 1_048_576
    assert "38,597,376   31.0%" in call("params", "--preset", "gpt2").stdout
    assert as_json("params", "--preset", "gpt2", "--untied")["parameters"] == 163_037_184


def test_the_other_presets():
    assert [as_json("params", "--preset", name)["parameters"] for name in ("phrase", "words")] == [26_816, 159_808]


def test_any_sizes_follow_the_formula():
    sizes = as_json("params", "--vocab-size", 11, "--context", 7, "--width", 30, "--layers", 5)
    assert sizes["parameters"] == 11 * 30 + 7 * 30 + 5 * (12 * 30**2 + 13 * 30) + 2 * 30
    assert "--heads must divide --width" in refusal("params", "--width", 30, "--heads", 4)


@pytest.mark.parametrize("switch", ["qkv_bias", "output_bias", "tied", "head_bias", "attention", "feed_forward"])
def test_the_arithmetic_agrees_with_a_built_model(switch):
    shape = Shape(11, 7, 6, 2, 3)
    shape = replace(shape, **{switch: not getattr(shape, switch)})
    assert break_down(shape).parameters == sum(weight.numel() for weight in ConfigurableGPT(shape).parameters())


def test_it_needs_no_torch():
    script = "import sys; sys.modules['torch'] = None; from gptkata.cli import main; main(['params'])"
    assert b"462,720" in subprocess.check_output([sys.executable, "-P", "-c", script])
