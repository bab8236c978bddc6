"""A step runs on the learner's earlier steps where those pass, and on the kit's where they don't."""

from support import SOLUTIONS, edited, messages

NO_SCALE = (" / math.sqrt(q.size(-1))", "")


def test_step5_can_be_done_first(grade):
    step = grade("step5", {"step5_model.py": SOLUTIONS["step5_model.py"]})
    assert (step.status, step.uses) == ("pass", {"step2": "kit", "step3": "kit", "step4": "kit"})


def test_one_bug_costs_one_step(grade):
    files = edited("step3", NO_SCALE)
    assert [grade(step, files).status for step in "23457"] == ["pass", "fail", "pass", "pass", "pass"]
    assert grade("step5", files).uses == {"step2": "yours", "step3": "kit", "step4": "yours"}


def test_a_remembered_verdict_does_not_outlive_an_edit(grade):
    assert grade("step4", SOLUTIONS).uses["step3"] == "yours"
    assert grade("step4", edited("step3", NO_SCALE)).uses["step3"] == "kit"


def test_a_helper_that_only_the_learners_failing_step_has_is_still_found(grade):
    files = edited("step3", ("import causal_mask,", "import HIDDEN, causal_mask,"))
    files["step2_mask.py"] = "HIDDEN = -1e9\n"
    step = grade("step3", files)
    assert (step.status, step.uses) == ("pass", {"step2": "kit"})


def test_relying_on_a_failing_steps_own_interface_is_explained(grade):
    files = edited("step5", ("Block(width, heads)", "Block(width, heads, dropout=0.1)")) | {"step4_block.py": ""}
    assert "ran on the kit's step4_block.py" in messages(grade("step5", files))


def test_a_later_step_is_never_lent(grade):
    step = grade("step3", {"step3_attention.py": "from step4_block import CausalSelfAttention"})
    assert step.status == "error" and "step4_block" in messages(step)


def test_helper_packages_and_star_imports_are_found(grade):
    files = {"step2_mask.py": "from lib.masks import *", "lib/__init__.py": "", "lib/masks.py": "from .real import *"}
    assert grade("step2", files | {"lib/real.py": SOLUTIONS["step2_mask.py"]}).status == "pass"
