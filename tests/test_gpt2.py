"""`gptkata gpt2` and `gptkata sample --gpt2`. Only the last test uses the network."""

import json
from pathlib import Path

import huggingface_hub
import pytest
import torch
from runs import as_json, call, refusal
from safetensors.torch import save_file
from support import ALL_SOLUTIONS, ANSWERS, SOLUTIONS, edited, files_in, write_workspace
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from gptkata.grader.katas.gpt2_weights.checkpoint import Sizes, random_checkpoint
from gptkata.grader.modes.gpt2 import checkpoint, reference, source

SIZES = Sizes(257, 12, 20, 5, 2)
SOLVED = SOLUTIONS | {"gpt2_weights.py": ALL_SOLUTIONS["gpt2_weights.py"]}
TANH_GELU = ("F.gelu(self.up(x))", "F.gelu(self.up(x), approximate='tanh')")


@pytest.fixture(autouse=True)
def weights(tmp_path, monkeypatch):
    """A small random checkpoint, whose tokens are bytes."""
    monkeypatch.chdir(tmp_path)
    (folder := Path("small")).mkdir()
    tensors = random_checkpoint(SIZES, torch.Generator().manual_seed(0))
    tensors["wte.weight"] *= 0.1  # or the model would only repeat its last token
    save_file(tensors, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(dict(zip(checkpoint.SIZE_KEYS, vars(SIZES).values(), strict=True))))
    tokenizer = Tokenizer(
        models.BPE({char: i for i, char in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}, [])
    )
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|endoftext|>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def test_the_reference_is_transformers_gpt2_and_its_saved_form_opens(weights):
    from transformers.models.gpt2.modeling_gpt2 import GPT2LMHeadModel

    theirs, ids = GPT2LMHeadModel.from_pretrained(weights).eval(), torch.arange(24).view(2, 12) * 7
    theirs.save_pretrained("saved")
    for folder in (weights, Path("saved")):
        assert torch.allclose(reference.logits(checkpoint.read(folder), ids), theirs(ids).logits, atol=1e-5)


def test_a_model_in_another_style_is_gpt2_and_writes_what_gpt2_would(weights):
    write_workspace(Path(), SOLUTIONS | files_in(ANSWERS / "right/three_projections"))
    found = as_json("gpt2", "--weights", weights)
    assert found["passed"] and found["parameters"] == 257 * 20 + 12 * 20 + 2 * (12 * 20**2 + 13 * 20) + 2 * 20

    tokenizer, stored = Tokenizer.from_file("small/tokenizer.json"), checkpoint.read(weights)
    ids = tokenizer.encode("café").ids
    for _ in range(10):
        ids.append(int(reference.logits(stored, torch.tensor([ids[-12:]]))[0, -1].argmax()))
    written = as_json("sample", "--weights", weights, "--greedy", "-n", 10, "café")
    assert written["text"] == tokenizer.decode(ids) and set(written["uses"].values()) == {"yours"}


@pytest.mark.parametrize(("edits", "cause"), [([], "That is the form of GELU"), ([TANH_GELU], "That is rounding.")])
def test_the_gap_is_explained(weights, edits, cause):
    write_workspace(Path(), edited("step4", *edits, base=SOLVED))
    result = call("gpt2", "--weights", weights)
    assert result.exit_code == 0 and cause in " ".join(result.stdout.split())


def test_a_loader_that_is_wrong_only_at_these_sizes_fails(weights):
    slip = ("    return model", "    if vocab_size == 257:\n        model.norm.bias.data.zero_()\n    return model")
    write_workspace(Path(), edited("gpt2_weights", slip, base=SOLVED))
    found = as_json("gpt2", "--weights", weights, status=1)
    assert not found["passed"] and found["gap"] > found["allowed_gap"]


def test_without_a_loader_gpt2_writes_on_the_kits_model(weights):
    write_workspace(Path(), SOLUTIONS)
    result = call("gpt2", "--weights", weights)
    assert result.exit_code == 1 and "gptkata add gpt2_weights" in result.stderr
    written = as_json("sample", "--gpt2", "--weights", weights, "-n", 3, "--seed", 0)
    assert (written["uses"]["model"], written["uses"]["sampler"]) == ("kit", "yours")
    assert written["text"] and "endoftext" not in written["text"]


def _configured(**changes):
    path = Path("small/config.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda: Path("small/model.safetensors").unlink(), "has no model.safetensors"),
        (lambda: Path("small/model.safetensors").write_text("version 1\noid sha256:0"), "Git LFS pointer"),
        (lambda: Path("small/config.json").write_text("{"), "not valid JSON"),
        (lambda: Path("small/tokenizer.json").write_text("{}"), "is not a tokenizer"),
        (lambda: _configured(model_type="llama"), "is not for GPT-2"),
        (lambda: _configured(n_layer=3), "holds 2 GPT-2 blocks"),
        (lambda: _configured(n_embd=25), "no wte.weight of shape (257, 25)"),
        (lambda: _configured(n_head=0), "positive whole number for n_head"),
    ],
)
def test_a_bad_file_is_named(weights, damage, cause):
    damage()
    assert cause in refusal("sample", "--weights", weights)


def test_nothing_is_fetched_unasked_and_a_failed_download_says_what_to_do(monkeypatch):
    def unreachable(*args, **options):
        raise OSError("no route")

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", "empty")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)
    for command in (["gpt2"], ["sample", "--gpt2"]):
        assert "`gptkata gpt2 --download` fetches its 548 MB" in refusal(*command)
    assert "could not be downloaded: no route" in refusal("gpt2", "--download")
    monkeypatch.setattr(source, "find_spec", lambda module: None)
    assert "optional extra gpt2" in refusal("gpt2", "--download")


def test_the_published_gpt2_writes_english_on_the_learners_code():
    write_workspace(Path(), edited("step4", TANH_GELU, base=SOLVED))
    found = as_json("gpt2", "--download")
    assert (found["passed"], found["parameters"], found["gap_is_from"]) == (True, 124_439_808, "rounding")
    written = as_json(
        "sample", "--gpt2", "--greedy", "-n", 8, "Alan Turing theorized that computers would one day become"
    )
    assert written["text"].endswith(" the most powerful machines on the planet.")
    assert set(written["uses"].values()) == {"yours"}
