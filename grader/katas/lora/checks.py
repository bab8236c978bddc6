from typing import Any

import torch

from gptkata.grader.engine.judge.likeness import difference
from gptkata.grader.engine.judge.trial import TOLERANCE, Failure, Trial, check
from gptkata.grader.engine.worker.calls import Probe

from . import probes
from .probes import Case

INPUTS, OUTPUTS, RANK = 11, 7, 3


def _case(
    trial: Trial,
    leading: tuple[int, ...] = (2, 4),
    sizes: tuple[int, int, int] = (INPUTS, OUTPUTS, RANK),
    bias: bool = True,
) -> Case:
    inputs, outputs, rank = sizes
    shapes = {"weight": (outputs, inputs), "A": (rank, inputs), "B": (outputs, rank), "x": (*leading, inputs)}
    case: Case = {name: trial.randn(*shape) for name, shape in shapes.items()}
    # At these values of alpha, no two of the usual wrong scales agree with each other or with the right one.
    return case | {
        "bias": trial.randn(outputs) if bias else None,
        "rank": rank,
        "alpha": trial.random.choice([7.0, 8.0]),
    }


def _other_case(trial: Trial, leading: tuple[int, ...]) -> Case:
    return _case(trial, leading, (5, 9, 2), bias=False)


def _about(case: Case) -> str:
    outputs, inputs = case["weight"].shape
    options = ", bias=False" if case["bias"] is None else ""
    return f"LoRALinear(nn.Linear({inputs}, {outputs}{options}), {case['rank']}, {case['alpha']})"


def _look(trial: Trial, case: Case, probe: Probe, like: Any) -> Any:
    return trial.run("LoRALinear", case, via=probe, about=_about(case), like=like)


def _compare(trial: Trial, probe: Probe, *cases: Case) -> None:
    for case in cases:
        trial.compare("LoRALinear", case, via=probe, about=f"{_about(case)} with random A and B")


def _training_mistake(shapes: list[list[int]], wanted: list[list[int]], base: list[int]) -> str | None:
    if base in shapes:
        return "lora-base-not-frozen"
    if len(shapes) > 2 and all(shape in shapes for shape in wanted) and all(len(s) == 1 or s in wanted for s in shapes):
        return "lora-bias-trains"
    return "lora-factors-not-trained" if len(shapes) < 2 and all(shape in wanted for shape in shapes) else None


@check()
def only_factors_train(trial: Trial) -> None:
    """A and B are the only parameters that train"""
    for case in (_case(trial), _other_case(trial, ())):
        found = _look(trial, case, probes.trainable, like=[("", [0])])
        shapes, wanted = [sorted(shape) for _, shape in found], [sorted(case[name].shape) for name in "AB"]
        if sorted(shapes) != sorted(wanted):
            listed = ", ".join(f"{name[:40]} {tuple(shape[:4])}" for name, shape in found[:6]) or "none"
            raise Failure(
                f"In {_about(case)}, the parameters that require gradients are: {listed}. "
                f"They should be A {tuple(case['A'].shape)} and B {tuple(case['B'].shape)}.",
                _training_mistake(shapes, wanted, sorted(case["weight"].shape)),
            )


@check(only_factors_train)
def starts(trial: Trial) -> None:
    """one of A and B starts at zero, and the other at random"""
    case = _case(trial, sizes=(40, 30, RANK))
    factors = _look(trial, case, probes.start, like={name: case[name] for name in "AB"})
    if unset := [name for name, factor in factors.items() if (factor == probes.UNSET).any()]:
        raise Failure(f"In a new {_about(case)}, {unset[0]} was never given values.", "lora-factor-left-empty")
    drawn = {name: factor for name, factor in factors.items() if factor.any()}
    if not drawn:
        raise Failure(f"In a new {_about(case)}, A and B are both zero.", "lora-both-zero")
    if len(drawn) == 2:
        raise Failure(f"In a new {_about(case)}, neither A nor B is zero.", "lora-neither-zero")
    [(name, factor)] = drawn.items()
    # Even random signs give three dependent vectors of 30 entries less than once in 100 million draws.
    if torch.linalg.matrix_rank(factor.float()) < RANK:
        mistake = "lora-constant-start" if len(factor.unique()) == 1 else None
        raise Failure(f"In a new {_about(case)}, {name} has a rank below {RANK}. Is it drawn at random?", mistake)


@check(only_factors_train)
def adds_update(trial: Trial) -> None:
    """the output is the base's plus the scaled update"""
    _compare(trial, probes.output, _case(trial, (4,)), _other_case(trial, (3, 4)), _case(trial, (), (4, 6, 1)))
    _compare(trial, probes.output, _case(trial, (1, 1)))
    if trial.failure and not trial.failure.crash and not _look(trial, _case(trial, (8, 16)), probes.steady, like=True):
        trial.failure = Failure("In eval mode, one layer gives two outputs for one input.", "dropout-in-eval")


@check(starts, adds_update)
def first_step(trial: Trial) -> None:
    """in training mode, a new layer gives what the base gives and can learn"""
    case = _case(trial, (8, 16))
    about = f"a new {_about(case)} in training mode"
    found = trial.run("LoRALinear", case, via=probes.first_step, about=about, evidence=False)
    if wrong := difference(found, trial.expected, TOLERANCE):
        advice = " Dropout, if you have it, belongs on the update's path alone." if "the output" in wrong else ""
        raise Failure(f"For {about}, {wrong}.{advice}")


@check(adds_update)
def gradients(trial: Trial) -> None:
    """gradients reach A, B and the input"""
    _compare(trial, probes.gradients, _case(trial))


@check(adds_update)
def merges(trial: Trial) -> None:
    """merged() is one plain linear layer that does the same"""
    _compare(trial, probes.merged, _case(trial), _other_case(trial, ()))
    record = trial.records[-1]
    if trial.failure and trial.failure.record is record and "the merged bias at" in str(trial.failure):
        trial.failure.mistake = "lora-merge-gains-bias"  # its values are random, so no edit can match them


@check(merges)
def merging_changes_nothing(trial: Trial) -> None:
    """merging leaves the layer and its base as they were"""
    _compare(trial, probes.after_merging, _case(trial))
