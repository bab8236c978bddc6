"""The labs, cut short. What each reports must be what its own figures show."""

import math
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from runs import as_json, call, refusal

from gptkata.grader.modes.labs import bench, context, mask, questions, sampling
from gptkata.grader.modes.training.model import ConfigurableGPT
from gptkata.grader.modes.training.parts import Parts
from gptkata.grader.modes.training.shape import Shape

SHAPE = Shape(11, 6, 8, 2, 2)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lab(name, *options):
    found = as_json("lab", name, *options)
    page = Path(found["page"]).read_text(encoding="utf-8")
    assert page.count("<svg") == len(found["charts"]) > 0 and page.count("✓ what happened") == 1
    return found


def test_the_labs_are_listed_and_a_wrong_call_is_refused():
    assert list(questions()) == ["attention", "init", "scale", "mask", "norm", "sampling", "context"]
    assert all(name in call("lab").stdout and name in refusal("lab", "dropout") for name in questions())
    assert "a letter from a to d" in refusal("lab", "scale", "--predict", "e")
    assert "ends in .html" in refusal("lab", "scale", "--report", "step5_model.py")


def test_the_prediction_is_asked_for_before_the_plot():
    shown = call("lab", "scale", input="x\nb\n").stdout
    assert shown.index("Your prediction") < shown.index("Type a letter") < shown.index("How sharp attention is")
    assert "What happened: 95%. You predicted: 10%." in shown
    assert "10% <b>← your prediction" in Path("gptkata-runs/lab-scale.html").read_text(encoding="utf-8")


def test_attention():
    found = lab("attention", "--steps", 90)
    losses = {name: row["loss"] for name, row in found["figures"].items()}
    assert losses["no attention"] > 1.2 > max(losses["attention only"], losses["full GPT"])
    assert found["outcome"] == "b" and list(found["samples"]) == list(losses)


def test_init():
    found = lab("init", "--steps", 1)
    assert 55 < found["figures"]["default, tied"]["first loss"] < 70 and found["outcome"] == "c"
    assert found["figures"]["0.02, tied"]["first loss"] == pytest.approx(4.543, abs=0.08)


def test_scale():
    rows = list(lab("scale")["figures"].values())
    assert all(0.09 < row["top weight, scaled"] < 0.12 for row in rows)
    assert rows[0]["top weight, unscaled"] < 0.3 and rows[-1]["top weight, unscaled"] > 0.9


def test_mask(monkeypatch):
    monkeypatch.setattr(mask, "SAMPLE_LENGTH", 20)
    monkeypatch.setattr(mask, "SMALL_DOCS", replace(mask.SMALL_DOCS, shape=Shape(94, 8, 32, 2, 1)))
    found = lab("mask")
    masked, unmasked = found["figures"].values()
    assert found["outcome"] == "d" and unmasked["at the last position"] > masked["at the last position"]


def test_mask_says_so_when_nothing_has_happened_yet(monkeypatch):
    monkeypatch.setattr(mask, "SAMPLE_LENGTH", 20)
    found = lab("mask", "--steps", 2)
    assert found["outcome"] == "b" and "had not yet learned" in found["lines"][0]


def test_norm():
    found = lab("norm", "--steps", 30)
    assert found["outcome"] == "c" and found["figures"]["no residuals"]["after"] < 0.01
    assert [len(curve["y"]) for curve in found["charts"][1]["curves"]] == [12, 12, 12]


def test_sampling(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_LENGTH", 20)
    found = lab("sampling", "--steps", 10)
    entropies = [row["entropy"] for row in found["figures"].values()]
    assert 0 == entropies[0] < entropies[4] <= math.log(3) and entropies[1] < entropies[2] < entropies[3]
    bars = found["charts"][0]["series"]
    assert sum(map(bool, bars["top-k 3"])) == 3 and all(sum(each) == pytest.approx(1) for each in bars.values())
    assert (
        "top-k 3" in call("lab", "sampling", "--steps", 1, "--predict", "a").stdout.partition("The character after")[2]
    )


def test_context(monkeypatch):
    monkeypatch.setattr(context, "LENGTHS", [32, 64, 128, 256])
    row = lab("context")["figures"]["T 256"]
    assert row["MB in T × T"] == pytest.approx(4 * 256**2 * (4 * 4 + 1) / 1e6)  # a layer: 4 float32 heads and a mask


def test_the_counting_loss_is_the_entropy_given_what_is_seen():
    assert bench.counting_loss("abab", 0) == pytest.approx(math.log(2)) and bench.counting_loss("abab", 1) == 0


def test_with_nothing_changed_the_configurable_model_is_the_exercises():
    torch.manual_seed(0)
    ours, exercise, ids = ConfigurableGPT(SHAPE), Parts().model(SHAPE), torch.randint(11, (2, 6))
    for weight, same in zip(ours.parameters(), exercise.parameters(), strict=True):
        same.data = torch.nn.init.normal_(weight, std=0.3).data
    assert torch.allclose(ours(ids), exercise(ids), atol=1e-5)


@pytest.mark.parametrize(
    ("change", "moved"), [({}, [2, 3, 4, 5]), ({"masked": False}, [0, 1, 2, 3, 4, 5]), ({"attention": False}, [2])]
)
def test_which_positions_a_token_reaches(change, moved):
    torch.manual_seed(0)
    logits = ConfigurableGPT(replace(SHAPE, **change))(torch.tensor([[1, 2, 3, 4, 5, 6], [1, 2, 9, 4, 5, 6]]))
    assert ((logits[0] - logits[1]).abs().amax(-1) > 1e-6).nonzero().flatten().tolist() == moved
