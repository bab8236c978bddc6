import torch

from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.katas.attention_checks import qkv
from gptkata.grader.katas.function_checks import (
    blame_look_alike,
    blame_short_table,
    is_differentiable_and_pure,
    keeps_dtype,
)


@check()
def rotation(trial: Trial) -> None:
    """each pair of channels turns by its own angle, in either pairing"""
    # Only the first pair turns here, so the pairing is known, and messages use it, even if the other angles are wrong.
    first_channel = torch.eye(1, 6).repeat(1, 1, 2, 1)
    trial.compare("rope", first_channel, about="rope(x (1, 1, 2, 6)) with 1 in channel 0 and 0 in the others")
    trial.compare("rope", trial.randn(1, 1, 3, 8))
    trial.compare("rope", trial.randn(2, 3, 7, 10))
    trial.compare("rope", trial.randn(3, 4, 5, 2))
    trial.compare("rope", trial.randn(1, 2, 40, 12))
    if trial.failure:
        small = trial.records[1]
        blame_look_alike(trial, small, trial.reference("rope", *small.call.args, 0, 1e-4), "rope-frequencies-grow")


@check(rotation)
def offset(trial: Trial) -> None:
    """the offset is the position of the first row"""
    trial.compare("rope", trial.randn(1, 2, 1, 6), 5)
    trial.compare("rope", trial.randn(2, 3, 4, 10), trial.random.randrange(11, 40))


@check(offset)
def base(trial: Trial) -> None:
    """the base sets the frequencies"""
    trial.compare("rope", trial.randn(2, 3, 5, 8), 0, 100.0)
    trial.compare("rope", trial.randn(2, 3, 5, 8), 9, 500000.0)


@check(base)
def far_positions(trial: Trial) -> None:
    """far positions stay accurate, in bfloat16 too"""
    start = trial.random.randrange(8100, 8188)
    # Out here float32 rounds an angle by up to 1e-3, and bfloat16 rounds a result by up to 1e-2 of the largest.
    trial.compare("rope", trial.randn(2, 3, 5, 8), start, tolerance=1e-2)
    blame_short_table(trial, "rope-table-too-short")
    about = f"rope(x (2, 3, 5, 8) in bfloat16, {start})"
    trial.compare("rope", trial.randn(2, 3, 5, 8).bfloat16(), start, about=about, tolerance=4e-2)
    keeps_dtype(trial, "rope-dtype-not-restored")


@check(base)
def gradients(trial: Trial) -> None:
    """rope passes gradients back and leaves x unchanged"""
    is_differentiable_and_pure(trial, "rope", trial.randn(2, 3, 5, 8), 4)


@check(gradients)
def in_attention(trial: Trial) -> None:
    """attention's scores depend on distance, and its values are plain"""
    trial.compare("rope_attention", *qkv(trial, 1, 2, 3, 6), 200.0)
    trial.compare("rope_attention", *qkv(trial, 2, 3, 7, 10), 50.0)
    trial.compare("rope_attention", *qkv(trial, 3, 2, 1, 4))
    # Loosely, so that a base passed as the offset can be recognised although such large angles round.
    trial.compare("rope_attention", *qkv(trial, 2, 3, 70, 8), tolerance=1e-2)
    if not trial.failure:
        is_differentiable_and_pure(trial, "rope_attention", *qkv(trial, 2, 3, 5, 8))
