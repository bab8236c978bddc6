import math

import torch

from gptkata.grader.engine.judge.likeness import difference
from gptkata.grader.engine.judge.properties import as_root
from gptkata.grader.engine.judge.trial import TOLERANCE, Failure, Trial, Undecided, check
from gptkata.grader.engine.worker import modules, probes
from gptkata.grader.katas.masks import causal, scattered
from gptkata.grader.katas.module_checks import ModuleUnderTest
from gptkata.grader.results import Picture


def _layer(width: int, heads: int) -> ModuleUnderTest:
    return ModuleUnderTest("CausalSelfAttention", {"args": (width, heads), "width": width, "heads": heads})


# The batch, length, heads and head size all differ, so that no mix-up of two of them can hide.
MAIN, ODD, SINGLE = _layer(24, 4), _layer(21, 3), _layer(4, 1)


def _qkv(trial: Trial, *shape: int) -> list[torch.Tensor]:
    return [trial.randn(*shape) for _ in "qkv"]


@check()
def function(trial: Trial) -> None:
    """attention averages the values by scaled, masked scores"""
    # With one-hot values the output is the weights themselves.
    trial.compare("attention", trial.randn(6, 7), trial.randn(6, 7), torch.eye(6, 7), causal(6))
    yours, expected = trial.records[0].got, trial.expected
    if isinstance(yours, torch.Tensor) and yours.shape == expected.shape:
        grids = {"yours": yours[:, :6].float().tolist(), "expected": expected[:, :6].tolist()}
        trial.pictures.append(Picture("grids", "Attention weights", grids))
    trial.compare("attention", *_qkv(trial, 2, 5, 3), scattered(trial, 5))
    trial.compare("attention", *_qkv(trial, 2, 3, 4, 10), causal(4))
    trial.compare("attention", *_qkv(trial, 1, 1, 2), causal(1))
    q, k, v = _qkv(trial, 4, 3)
    trial.compare(
        "attention", q, k.index_fill(0, torch.tensor(1), 0), v, causal(4), about="attention with one zero key"
    )


@check(function)
def function_gradients(trial: Trial) -> None:
    """attention passes gradients back and changes no argument"""
    arguments = (*_qkv(trial, 2, 5, 3), scattered(trial, 5))
    if changed := trial.run("attention", *arguments, via=probes.changed_arguments, like=[0]):
        raise Failure(f"After the call, `{('q', 'k', 'v', 'mask')[changed[0] % 4]}` is different.", "argument-changed")
    trial.compare("attention", *arguments, via=probes.with_gradients)


@check()
def shape(trial: Trial) -> None:
    """the layer's output has the input's shape"""
    MAIN.keeps_shape(trial, (2, 5))
    ODD.keeps_shape(trial, (1, 1))
    MAIN.keeps_shape(trial, (1, 3), (3, 7), (2, 1))


@check(shape)
def learns(trial: Trial) -> None:
    """every parameter gets a gradient"""
    if "wrong-tensor-in-attention" in trial.named:  # which leaves a projection idle
        raise Undecided
    MAIN.parameters_all_learn(trial)


@check(learns)
def layers(trial: Trial) -> None:
    """there are query, key, value and output projections, with biases"""
    MAIN.has_the_layers(trial)


@check(layers)
def mask_invariance(trial: Trial) -> None:
    """mask invariance: a late token leaves earlier outputs alone"""
    MAIN.ignores_the_future(trial)


@check(mask_invariance)
def rows_apart(trial: Trial) -> None:
    """rows of a batch are independent"""
    MAIN.keeps_rows_apart(trial)


def _divisor(trial: Trial, layer: ModuleUnderTest) -> float:
    """What the scores are divided by. With all queries at zero, their gradient is inversely proportional to it."""
    width, heads = layer.sizes["args"]
    arguments = (layer.sizes, layer.new_input(trial, 2, 5), trial.seed(), True)
    got = trial.run(layer.name, *arguments, via=modules.with_gradients, about=f"{layer.built} with zero queries")
    yours, expected = (seen["gradient of the qkv 1 weight"][:width].float() for seen in (got, trial.expected))
    ratio = float((yours * expected).sum() / expected.square().sum())
    if difference(got["output"], trial.expected["output"], TOLERANCE) or ratio < 1e-4:
        raise Undecided
    if difference(yours / ratio, expected, 10 * TOLERANCE):
        raise Undecided
    return math.sqrt(width // heads) / ratio


@check(rows_apart)
def scale(trial: Trial) -> None:
    """scores are scaled by the head size"""
    divisor = _divisor(trial, MAIN)
    shown = as_root(divisor)
    trial.measured = f"divided by {shown}"
    if not math.isclose(divisor, math.sqrt(6), rel_tol=1e-3):
        ODD.outputs(trial, ODD.new_input(trial, 2, 4))  # a second size tells √heads from 2, and the like
        raise Failure(f"With width 24 and 4 heads the head size is 6, and your output matches dividing by {shown}.")


@check(rows_apart)
def matches(trial: Trial) -> None:
    """outputs and gradients match the reference"""
    if trial.failed(scale):
        raise Undecided
    MAIN.outputs_match(trial, MAIN.new_input(trial, 1, 3))
    MAIN.gradients_match(trial, MAIN.new_input(trial, 2, 5))
    ODD.gradients_match(trial, 2 * ODD.new_input(trial, 4, 9))
    ODD.outputs_match(trial, ODD.new_input(trial, 2, 1))


@check(matches)
def any_length(trial: Trial) -> None:
    """it works for any length, and leaves its input unchanged"""
    if trial.run(MAIN.name, MAIN.sizes, MAIN.new_input(trial, 2, 3), via=modules.changes_input, like=False):
        raise Failure("After the call, the input is different.", "argument-changed")
    SINGLE.outputs_match(trial, SINGLE.new_input(trial, 1, 260))
