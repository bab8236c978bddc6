import math
from collections import Counter
from typing import Any

import torch

from gptkata.grader.engine.judge.properties import loss_on_random_targets
from gptkata.grader.engine.judge.trial import Failure, Trial, check
from gptkata.grader.katas.module_checks import LOOSE, ModuleUnderTest
from gptkata.grader.results import Picture

from . import initialisation, probes


def gpt(vocab: int, context: int, width: int, heads: int, layers: int) -> ModuleUnderTest:
    sizes = {"vocab": vocab, "context": context, "width": width, "heads": heads}
    return ModuleUnderTest("GPT", {"args": (*sizes.values(), layers)} | sizes, LOOSE)


# The first has more positions than tokens, so that positions looked up by id give numbers to recognise.
MAIN, OTHER, CLASSIC = gpt(11, 13, 24, 4, 2), gpt(29, 7, 10, 2, 3), gpt(94, 64, 96, 4, 4)
MAIN.witness = OTHER
PARTS = {"token": "token table", "position": "position table", "qkv": "attention", "out": "attention"}
PARTS |= {"up": "feed-forward", "down": "feed-forward", "norm": "norms", "head": "head"}
CLASSIC_PARTS = {
    "token table": 9_024,
    "position table": 6_144,
    "attention": 148_992,
    "feed-forward": 296_832,
    "norms": 1_728,
}


@check()
def shape(trial: Trial) -> None:
    """logits are (B, T, V)"""
    MAIN.keeps_shape(trial, (2, 9))
    MAIN.keeps_shape(trial, (3, 5), (1, 1))


@check(shape)
def learns(trial: Trial) -> None:
    """every parameter gets a gradient"""
    MAIN.parameters_all_learn(trial)


def _tables(trial: Trial) -> dict[str, Any]:
    found: dict[str, Any] = trial.run("GPT", MAIN.sizes, via=probes.tables, about=MAIN.built, evidence=False)
    return found


@check(learns)
def layers(trial: Trial) -> None:
    """there are token and position tables, and each block has its own weights"""
    MAIN.has_the_layers(trial)
    found = trial.once(_tables)
    if not found["position tables"]:
        mistake = "positions-not-learned" if found["knows places"] else "no-positions"
        mistake = "position-table-size" if found["embeddings"] > 1 and found["knows places"] else mistake
        raise Failure(f"{MAIN.built} has no (13, 24) parameter for its positions.", mistake)


@check(layers)
def mask_invariance(trial: Trial) -> None:
    """mask invariance: a late token leaves earlier logits alone"""
    MAIN.ignores_the_future(trial)


@check(mask_invariance)
def matches(trial: Trial) -> None:
    """logits match the reference, at any length up to the context"""
    MAIN.outputs_match(trial, MAIN.new_input(trial, 3, 4))
    OTHER.outputs_match(trial, OTHER.new_input(trial, 2, 7))


@check(layers)
def tied(trial: Trial) -> None:
    """the head and the token table are one parameter"""
    if mistake := _tying_mistake(trial):
        raise Failure(f"{MAIN.built} does not have exactly one parameter of shape (11, 24).", mistake)


def _tying_mistake(trial: Trial) -> str | None:
    found = trial.once(_tables)
    if found["token tables"] == 1:
        return None
    return "tied-by-memory" if found["same memory"] else "tied-by-copy" if found["same values"] else "untied"


@check(matches, tied)
def gradients(trial: Trial) -> None:
    """gradients match, and the table learns from both its uses"""
    MAIN.gradients_match(trial, torch.randperm(26, generator=trial.generator).view(2, 13) % 11)


def _as_built(trial: Trial) -> dict[str, Any]:
    like = {"logits": torch.zeros(8, 16, 94), "parameters": [("", 0, torch.zeros(probes.SAMPLE_SIZE))]}
    ids = CLASSIC.new_input(trial, 8, 16)
    found: dict[str, Any] = trial.run("GPT", CLASSIC.sizes, ids, via=probes.as_built, about=CLASSIC.built, like=like)
    return found


@check(layers)
def count(trial: Trial) -> None:
    """GPT(94, 64, 96, 4, 4) has exactly 462,720 parameters"""
    parts = Counter[str]()
    for role, size, _ in trial.once(_as_built)["parameters"]:
        parts[PARTS.get(role.partition(" ")[0], "other")] += size
    trial.measured = f"{parts.total():,}"
    trial.pictures.append(Picture("bars", "Parameters by part", {"yours": dict(parts), "expected": CLASSIC_PARTS}))
    wrong = [part for part in CLASSIC_PARTS | parts if parts[part] != CLASSIC_PARTS.get(part, 0)]
    if wrong:
        details = [f"{part} {parts[part]:,} (expected {CLASSIC_PARTS.get(part, 0):,})" for part in wrong]
        mistake = _tying_mistake(trial) if wrong == ["head"] else None
        raise Failure(f"It has {parts.total():,}. The parts that differ: {'; '.join(details)}.", mistake)


def _init_fault(trial: Trial) -> tuple[str, str | None] | None:
    return initialisation.fault(trial.once(_as_built)["parameters"], width=96, layers=4)


@check(layers)
def initialised(trial: Trial) -> None:
    """weights start at standard deviation 0.02, and biases at zero"""
    if fault := trial.once(_init_fault):
        raise Failure(*fault)


@check(layers)
def first_loss(trial: Trial) -> None:
    """first loss ≈ ln V"""
    loss = loss_on_random_targets(trial.once(_as_built)["logits"])
    trial.measured = f"{loss:.3f}, and ln 94 = {math.log(94):.3f}"
    if abs(loss - math.log(94)) > 0.2:
        fault = trial.once(_init_fault)
        message = f"A new {CLASSIC.built} should know nothing, yet its loss on random targets is {loss:.3g}."
        raise Failure(message, fault[1] if fault else None)
