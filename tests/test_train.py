"""`gptkata train` and `gptkata sample`."""

import math
import os
import shutil
import signal
import subprocess
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from runs import PROSE, TINY, as_json, call, refusal
from safetensors.numpy import save_file
from support import ANSWERS, COMMAND, SOLUTIONS, edited, files_in, write_workspace

from gptkata.grader.modes.training import checkpoint, corpus, hardware, texts
from gptkata.grader.modes.training.optimizer import ScheduledAdamW
from gptkata.grader.modes.training.parts import Parts
from gptkata.grader.modes.training.presets import PRESETS, Wishes
from gptkata.grader.modes.training.running import with_text
from gptkata.grader.modes.training.sample_options import SampleOptions
from gptkata.grader.modes.training.sampling import Writer
from gptkata.grader.modes.training.trainer import Trainer

STORED = Path(__file__).parent / "stored"
SAVED = Path("gptkata-runs/checkpoint.safetensors")
BRIEFLY = ("train", "--text", "text.txt", *TINY, "--steps")
EVERY_PART = ["tokenizer", "mask", "attention", "block", "model", "training step", "sampler"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """No workspace, and a text."""
    monkeypatch.chdir(tmp_path)
    Path("text.txt").write_text(PROSE, encoding="utf-8")


@pytest.fixture
def kept():
    """A checkpoint that the test must leave as it is."""
    SAVED.parent.mkdir()
    before = Path(shutil.copy(STORED / "checkpoint-1-phrase.safetensors", SAVED)).read_bytes()
    yield
    assert SAVED.read_bytes() == before


def plan_for(preset="docs"):
    return with_text(Wishes(preset, "text.txt", sizes={"context": 8}).new_plan())


def test_docs_starts_as_a_blind_guess():
    run = as_json("train", "--steps", 1)
    assert (run["parameters"], run["vocab_size"]) == (462_720, 94)
    assert 150_000 < run["tokens"] < 220_000
    assert run["first_loss"] == pytest.approx(4.543, abs=0.06)
    assert run["held_out_loss"] < run["first_loss"] and run["sample"].startswith("Return the")
    assert run["uses"] == dict.fromkeys(EVERY_PART, "kit")


def test_phrase_learns_to_recite():
    run = as_json("train", "--preset", "phrase")
    assert (run["parameters"], run["vocab_size"], run["held_out_loss"]) == (26_816, 13, None)
    assert run["first_loss"] == pytest.approx(2.7, abs=0.2) and run["train_loss"] < 0.1
    assert call("sample", "--seed", 1, "-n", 72).stdout == "attention is all you need. " * 3 + "\n"


def test_words_learns_to_complete_a_starting_word():
    run = as_json("train", "--preset", "words", "--steps", 200)
    assert (run["parameters"], run["tokens"], run["vocab_size"]) == (159_808, 160, 64)
    assert len(texts.sentences().splitlines()) == 15
    assert run["first_loss"] == pytest.approx(4.2, abs=0.1) and run["train_loss"] < 0.2
    assert call("sample", "Children", "--greedy", "-n", 4).stdout == "children chase the hungry dog\n"
    assert "no word 'bakr'. Did you mean 'baker'?" in refusal("sample", "the bakr")


def test_the_screen_shows_whose_parts_run_samples_and_the_curve():
    shown = call(*BRIEFLY, 2).stdout
    for expected in ("the kit's: tokenizer", "step 1  training loss", "    Zoë’s", "nats per token", "gptkata sample"):
        assert expected in shown


def test_the_optimizer_is_torchs_adamw_with_clipping_and_the_schedule():
    recipe = replace(PRESETS["docs"].recipe, steps=20)
    assert [recipe.rate_at(step) for step in (0, 1, 14, 17)] == pytest.approx([1.5e-3, 3e-3, 3e-3, 1.5e-3])
    torch.manual_seed(0)
    ours, theirs, x = torch.nn.Linear(3, 2), torch.nn.Linear(3, 2), torch.randn(20, 3) * 3
    theirs.load_state_dict(ours.state_dict())
    optimizer = ScheduledAdamW(ours, recipe)
    reference = torch.optim.AdamW(theirs.parameters(), betas=(0.9, 0.95), weight_decay=0.01)
    for step in range(20):
        for model, each in ((ours, optimizer), (theirs, reference)):
            each.zero_grad()
            model(x[step]).square().sum().backward()
        reference.param_groups[0]["lr"] = recipe.rate_at(step)
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 1.0)
        optimizer.step()
        reference.step()
    assert torch.allclose(ours.weight, theirs.weight, rtol=0, atol=1e-6)


@pytest.mark.parametrize(("preset", "is_fast", "used"), [("docs", 1, True), ("docs", 0, False), ("phrase", 1, False)])
def test_bfloat16_is_used_only_where_it_pays(preset, is_fast, used, monkeypatch):
    monkeypatch.setattr(hardware, "has_fast_bfloat16", lambda device: is_fast)
    assert Trainer(*plan_for(preset), Parts()).model.autocasts == used


# The learner's code


def test_passing_steps_run_and_the_kit_stands_in_for_the_rest():
    marked = ("    return loss.item()", "    print('noise')\n    return loss.item() + 20 * (x.shape == (32, 8))")
    write_workspace(Path(), edited("step3", (" / math.sqrt(q.size(-1))", ""), base=edited("step7", marked)))
    run = as_json(*BRIEFLY, 2)
    assert run["uses"] == dict.fromkeys(EVERY_PART, "yours") | {"attention": "kit"}
    assert "gptkata check step3" in run["notes"][0] and run["first_loss"] > 20

    write_workspace(Path(), SOLUTIONS)
    written = as_json("sample", "-n", 3)
    assert written["uses"]["attention"] == "kit" and "began on the kit's attention" in written["notes"][0]


def test_a_model_in_another_style_is_saved_under_its_own_names_and_refused_once_rewritten():
    write_workspace(Path(), SOLUTIONS | files_in(ANSWERS / "right/three_projections"))
    assert set(as_json(*BRIEFLY, 2)["uses"].values()) == {"yours"}
    assert len(as_json("sample", "café", "-n", 5)["text"]) == 9
    before = SAVED.read_bytes()
    write_workspace(Path(), SOLUTIONS)
    for command in (["sample"], ["train", "--resume", "--steps", 3]):
        assert "has been rewritten" in refusal(*command)
    assert SAVED.read_bytes() == before


def test_a_rewrite_that_keeps_every_name_and_shape_is_noticed():
    write_workspace(Path(), SOLUTIONS)
    as_json(*BRIEFLY, 30, "--lr", 0.03)
    write_workspace(Path(), edited("step3", ("q, k, v = self.qkv(x)", "v, k, q = self.qkv(x)")))
    assert "the same weights now give other logits" in refusal("sample")


def test_a_model_that_fails_in_bfloat16_trains_in_float32():
    picky = ("    return scores.softmax", "    assert scores.dtype != torch.bfloat16\n    return scores.softmax")
    write_workspace(Path(), edited("step2", picky))
    run = as_json(*BRIEFLY, 1, "--precision", "bfloat16")
    assert (run["uses"]["mask"], run["precision"]) == ("yours", "float32") and "bfloat16" in run["notes"][0]


def test_a_crash_in_the_learners_code_shows_its_line(kept):
    late = ("    optimizer.step()", "    optimizer.step()\n    assert x.shape != (32, 8), 'too many rows'")
    write_workspace(Path(), {"step7_train.py": edited("step7", late)["step7_train.py"]})
    message = refusal(*BRIEFLY, 2)
    assert "too many rows" in message and "step7_train.py" in message and "checkpoint is as it was" in message


def test_an_open_interview_gets_no_free_check():
    assert call("interview", "start", "--dir", "round").exit_code == 0
    assert "waits for the end of the interview" in refusal("train", "--dir", "round")


# Checkpoints


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_saves_and_resuming_gives_the_same_run():
    command = [*COMMAND, *BRIEFLY, "100000", "--preset", "phrase"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, encoding="utf-8", env=os.environ | {"OMP_NUM_THREADS": "1"}
    ) as process:
        assert process.stdout.readline() == "Training phrase\n"
        process.send_signal(signal.SIGINT)
        shown = process.stdout.read()
    assert process.returncode == 130 and "next: gptkata train --resume" in shown
    stopped = checkpoint.read(SAVED).milestone.step
    resumed = as_json("train", "--resume", "--steps", stopped + 5)
    whole = as_json(*BRIEFLY, stopped + 5, "--preset", "phrase")
    assert resumed["resumed_from"] == stopped
    assert (resumed["losses"], resumed["sample"]) == (whole["losses"], whole["sample"])


def test_a_resumed_run_keeps_its_place_in_the_schedule(monkeypatch):
    whole, step = as_json(*BRIEFLY, 10), Trainer.step

    def interrupted(trainer):
        if len(trainer.losses) == 6:
            signal.raise_signal(signal.SIGINT)
        step(trainer)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "step", interrupted)
        assert as_json(*BRIEFLY, 10, status=130)["step"] == 7
    resumed = as_json("train", "--resume")
    assert (resumed["losses"], resumed["held_out_loss"]) == (whole["losses"], whole["held_out_loss"])


def test_a_run_is_not_resumed_as_another():
    as_json(*BRIEFLY, 2)
    assert "has --width 8" in refusal("train", "--resume", "--width", 16)
    assert "already done 2 steps" in refusal("train", "--resume", "--steps", 1)
    Path("text.txt").write_text(PROSE[::-1], encoding="utf-8")
    assert "not what that run began on" in refusal("train", "--resume")


def test_stored_checkpoints_keep_opening():
    assert len(as_json("sample", "--checkpoint", STORED / "checkpoint-1-docs.safetensors", "-n", 5)["text"]) == 15
    copy = shutil.copy(STORED / "checkpoint-1-phrase.safetensors", ".")
    assert as_json("sample", "--checkpoint", copy, "--greedy", "-n", 17)["text"] == "attention is all you need."
    run = as_json("train", "--resume", "--checkpoint", copy, "--steps", 301)
    assert run["resumed_from"] == 300 and run["losses"][-1] < 0.4


@pytest.mark.parametrize("damage", [lambda raw: b"", lambda raw: raw[:-9], lambda raw: raw[:-9] + b"#" + raw[-8:]])
def test_a_damaged_checkpoint_is_refused_and_the_run_before_stays(damage):
    for seed in (1, 2):
        as_json(*BRIEFLY, 1, "--seed", seed)
    SAVED.write_bytes(damage(SAVED.read_bytes()))
    for command in (["sample"], ["train", "--resume"]):
        assert "is damaged. Train again, or use the run before it" in refusal(*command)
    as_json(*BRIEFLY, 1, "--seed", 3)
    assert [checkpoint.read(path).plan.seed for path in (checkpoint.previous(SAVED), SAVED)] == [1, 3]


@pytest.mark.parametrize(("header", "cause"), [(None, "is not from"), ({"gptkata_format": "2"}, "a newer gptkata")])
def test_other_weights_are_neither_read_nor_written_over(header, cause):
    save_file({"weight": np.ones(3)}, path := Path("other.safetensors"), header)
    before = path.read_bytes()
    for command in (["sample"], [*BRIEFLY, 1]):
        assert cause in refusal(*command, "--checkpoint", path)
    assert path.read_bytes() == before


def test_two_runs_do_not_share_a_checkpoint(kept):
    with checkpoint.reserved(SAVED.resolve()):
        assert "Another run is writing" in refusal(*BRIEFLY, 1)


# Bad input


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "text.txt is empty."),
        (b" \r\n" * 40, "empty, apart from white space"),
        (b"12345678", "it has 8 of the 9 characters"),
        (np.random.default_rng(0).bytes(4000), "looks binary"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "looks binary"),
        ((PROSE + "€").encode()[:-1], "is cut short"),
    ],
    ids=["empty", "blank", "short", "random", "picture", "cut"],
)
def test_a_bad_text_is_refused(content, cause, kept):
    Path("text.txt").write_bytes(content)
    assert cause in refusal(*BRIEFLY, 1)


def test_a_text_past_the_limit_is_refused(kept):
    os.truncate("text.txt", 256 * 2**20 + 1)
    assert "past the limit of 256 MB" in refusal(*BRIEFLY, 1)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train --text missing.txt", "no ordinary file"),
        ("train --preset phrase --device cuda:99", "no device 'cuda:99' here. PyTorch can use: cpu"),
        ("train --preset phrase --lr 1e30", "The loss became NaN at step 2."),
        ("train --preset phrase --lr 100 --steps 1", "The loss exploded"),
        ("train --lr nan", "must be above 0"),
        ("train --width 10", "--heads must divide --width"),
        ("train --preset phrase --batch-size 1000000", "past the limit of 16 GB"),
        ("train --checkpoint text.txt", "ends in .safetensors"),
        ("sample Zulu", "no character 'Z'."),
        ("sample --temperature -0.5", "must be 0 or more, not -0.5"),
        ("sample --top-k 0", "at least 1 token"),
        ("sample --length -1", "must be from 0"),
        ("sample --greedy --temperature 1", "can't go with"),
        ("sample --device abacus", "no device 'abacus'"),
        ("sample --checkpoint missing.safetensors", "There is no checkpoint"),
    ],
)
def test_a_bad_call_names_its_cause(command, cause, kept):
    assert cause in refusal(*command.split())


def test_a_late_nan_leaves_the_last_good_checkpoint(monkeypatch):
    monkeypatch.setattr(type(PRESETS["docs"].recipe), "rate_at", lambda self, step: 1e-3 if step < 4 else 1e30)
    assert "The checkpoint is from step 4." in refusal(*BRIEFLY, 10)
    assert all(np.isfinite(array).all() for array in checkpoint.read(SAVED).arrays.values())


# Texts


def test_every_way_of_saving_a_text_trains_the_same():
    runs = []
    for encoding, newline in [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")]:
        Path("text.txt").write_text(PROSE, encoding=encoding, newline=newline)
        runs.append(as_json(*BRIEFLY, 1) | {"seconds": 0})
    assert runs[0] == runs[1] == runs[2] and runs[0]["tokens"] == len(PROSE)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_text_need_not_read_like_prose(encoding):
    for content in (
        "emma\nzoë\nava\n" * 9 + "o’n",
        "12+3=15\n" * 9 + "ÿ4\n",
        "ACGTTGCA\n" * 40 + "€",
        "a" * 2**20 + " é",
    ):
        Path("text.txt").write_text(content, encoding=encoding)
        assert "".join(plan_for()[1].pieces()) == content


def test_the_shortest_text_trains_with_nothing_held_out():
    Path("text.txt").write_text("123456789")
    assert as_json(*BRIEFLY, 1)["held_out_loss"] is None


@pytest.mark.parametrize("preset", ["docs", "words"])
def test_ids_on_disk_are_the_ids_in_memory(preset, monkeypatch):
    monkeypatch.setattr(texts, "PIECE_LENGTH", 50)
    plan, text = plan_for(preset)
    in_memory = corpus.Corpus(text, plan, Parts())
    monkeypatch.setattr(corpus, "MAX_IDS_IN_MEMORY", 0)
    on_disk = corpus.Corpus(text, plan, Parts())
    assert on_disk.ids[0 : text.length].tolist() == in_memory.tokenizer.encode(PROSE) == in_memory.ids.tolist()
    assert on_disk.train_length == in_memory.train_length == math.ceil(0.9 * text.length)
    x, y = on_disk.random_batch()
    assert x.shape == (32, 8) and torch.equal(x[:, 1:], y[:, :-1])


def test_a_large_text_is_never_held_whole():
    Path("text.txt").write_bytes(PROSE.encode() * (24 * 2**20 // len(PROSE.encode())))
    tracemalloc.start()
    try:
        plan, text = plan_for()
        assert corpus.Corpus(text, plan, Parts()).on_disk
        assert tracemalloc.get_traced_memory()[1] < 16 * 2**20
    finally:
        tracemalloc.stop()


# Sampling


def test_sampling_options(kept):
    def text(*options):
        return as_json("sample", "all", "--length", 30, *options)["text"]

    assert text("-t", 5, "--seed", 1) == text("-t", 5, "--seed", 1) != text("-t", 5, "--seed", 2)
    assert text("--greedy") == text("-t", 5, "--top-k", 1) == text("-t", 1e-40) == "all you need. attention is all yo"
    assert text("--length", 0) == "all"


def test_a_prompt_may_be_longer_than_the_context(kept):
    prompt = texts.PHRASE * 3
    assert as_json("sample", prompt, "--greedy", "-n", 9)["text"] == prompt + "attention"


def test_the_interactive_prompt_obeys_orders_and_outlives_slips(kept):
    result = call(
        "sample", "--interactive", input="/length 5\n/temperature -1\n/temperature 0\nZ\nall you\n/quit\nnever\n"
    )
    assert result.exit_code == 0 and "\nall you need\n" in result.stdout and "never" not in result.stdout
    assert "not -1" in result.stderr and "no character 'Z'" in result.stderr


def test_control_characters_in_a_sample_do_not_reach_the_terminal():
    Path("text.txt").write_text("\x1b[2J plain " * 9)
    assert "\\x1b[2J" in call(*BRIEFLY, 1).stdout and call("sample", "-n", 1).stdout.startswith("\\x1b[2J")


def test_a_stream_yields_whole_characters_as_they_are_drawn_and_stops_at_the_end_token():
    script = [*"é🙂!".encode(), 0, 65]

    class Reciter(torch.nn.Module):
        def forward(self, ids):
            return torch.eye(256)[script.pop(0)].expand(1, ids.size(1), -1)

    def decode(ids):
        return bytes(ids).decode(errors="replace")

    pieces = Writer(Reciter(), 4, lambda text: [*text.encode()], decode, "", Parts(), end=0).stream(
        "a", SampleOptions(20, 0)
    )
    assert [next(pieces), next(pieces)] == ["a", "é"] and len(script) == 7
    assert list(pieces) == ["🙂", "!"]
