from typing import Any

import torch

from gptkata.grader.engine.judge.trial import Failure, Trial, check
from gptkata.grader.engine.worker.probes import named_parts
from gptkata.grader.katas.function_checks import leaves_arguments_unchanged, passes_gradients_back

from . import probes

EXPERTS, WIDTH = 5, 8


def _logits(trial: Trial, tokens: int, experts: int = EXPERTS, idle: int | None = None) -> torch.Tensor:
    """A token's logits lie at least 0.3 apart, so rounding can't change a choice. Expert `idle` always comes last."""
    draws = trial.randn(tokens, experts)
    draws[:, 1] += 1  # a favourite, so that the experts are not evenly used
    if idle is not None:
        draws[:, idle] = -100
    return 0.7 * draws.argsort().argsort() + 0.4 * torch.rand(tokens, experts, generator=trial.generator) - 1.5


def _lopsided(trial: Trial, tokens: int, experts: int) -> torch.Tensor:
    """All tokens but the last rank the experts alike, so that first choices are spread unlike later ones."""
    logits = _logits(trial, tokens, experts).sort(descending=True).values
    logits[-1] = logits[-1].roll(1)
    return logits


def _layer(trial: Trial, batch: int, length: int, k: int, idle: int | None = None) -> tuple[Any, ...]:
    """The arguments of a probe: x, the router's weight and bias, the experts' matrices and k."""
    basis = torch.linalg.qr(trial.randn(WIDTH, WIDTH)).Q
    # The router reads the first coordinates in this basis, and its bias turns them into chosen logits.
    tokens, bias = batch * length, trial.randn(EXPERTS)
    coordinates = torch.cat([_logits(trial, tokens, idle=idle) - bias, trial.randn(tokens, WIDTH - EXPERTS)], 1)
    x = (coordinates @ basis).view(batch, length, WIDTH)
    return x, (basis[:EXPERTS], bias), 0.4 * trial.randn(EXPERTS, WIDTH, WIDTH), k


def _about(layer: tuple[Any, ...]) -> str:
    return f"mixture on x {tuple(layer[0].shape)} with {EXPERTS} experts and k = {layer[-1]}"


@check()
def routes(trial: Trial) -> None:
    """route picks the k best experts, with weights that sum to one"""
    for tokens, experts, k in ((3, 5, 2), (7, 6, 3), (4, 3, 1), (1, 4, 4)):
        arguments = (_logits(trial, tokens, experts), k)
        names = ["tensor of weights", "tensor of chosen experts"]
        trial.compare("route", names, *arguments, via=named_parts, about=trial.describe("route", arguments))
    leaves_arguments_unchanged(trial, "route", _logits(trial, 4), 2)


@check(routes)
def mixes(trial: Trial) -> None:
    """each token gets the weighted sum of its experts' outputs"""
    for layer in (
        _layer(trial, 3, 4, 2),
        _layer(trial, 2, 7, 3, idle=2),
        _layer(trial, 1, 1, 1),
        _layer(trial, 1, 2, 5),
        _layer(trial, 2, 70, 3),  # expert 1 gets far more than an even share
    ):
        trial.compare("mixture", *layer, via=probes.output, about=_about(layer))
    layer = _layer(trial, 2, 3, 2)
    after = trial.run("mixture", *layer, via=probes.input_afterwards, about=_about(layer), like=layer[0])
    if not torch.equal(after, layer[0]):
        raise Failure("After a call of mixture, `x` is different.", "argument-changed")


@check(mixes)
def sparse(trial: Trial) -> None:
    """an expert runs only on the tokens that chose it"""
    layer = _layer(trial, 3, 4, 2, idle=3)
    seen = trial.run("mixture", *layer, via=probes.tokens_seen, about=_about(layer), evidence=False)
    for number, (given, chose) in enumerate(zip(seen, trial.expected, strict=True)):
        if given > chose:
            raise Failure(
                f"In {_about(layer)}, expert {number} was chosen by {chose} of the 12 tokens and ran on {given}.",
                "moe-dense" if all(count % 12 == 0 for count in seen) else None,
            )


@check(mixes)
def gradients(trial: Trial) -> None:
    """gradients reach the router, the experts and x"""
    layer = _layer(trial, 3, 4, 2)
    trial.compare("mixture", *layer, via=probes.gradients, about=_about(layer))
    trial.compare("route", _logits(trial, 4), 3, via=probes.routing_gradient)


@check()
def balance(trial: Trial) -> None:
    """balance_loss weighs each expert's share by its probability"""
    for logits, k in ((_logits(trial, 23, idle=0), 2), (_logits(trial, 9, 4, idle=0), 1), (_logits(trial, 7, 3), 3)):
        logits[0, -1] = 5  # the last expert is in use here, and idle below
        trial.compare("balance_loss", logits, k)
    trial.compare("balance_loss", _lopsided(trial, 7, 6), 3)
    leaves_arguments_unchanged(trial, "balance_loss", _logits(trial, 4), 2)


@check(balance)
def balance_gradient(trial: Trial) -> None:
    """the balance loss has a gradient for the router"""
    passes_gradients_back(trial, "balance_loss", _lopsided(trial, 7, 5), 2)
