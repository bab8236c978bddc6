"""Checks of the loss."""

import math

import torch
from torch.nn import functional as F

from gptkata.grader.engine.judge.audit.inquiry import Inquiry, Unchecked, check
from gptkata.grader.engine.judge.audit.outputs import are_probabilities, require_head
from gptkata.grader.engine.judge.properties import loss_on_random_targets
from gptkata.grader.engine.worker.audit import probes
from gptkata.grader.results import Picture

_WIDE_LOGITS = 2.5  # a standard deviation; an untied head with PyTorch's defaults gives about 0.6
_STEPS, _RATES, _SECONDS = 100, (3e-3, 5e-4), 1.5
_NARROWEST = 16  # a toy below this width may lack the room
_GOAL, _STUCK = 0.1, 0.5  # as shares of ln V


@check
def first_loss(inquiry: Inquiry) -> None:
    """first loss ≈ ln V"""
    require_head(inquiry)
    logits = inquiry.as_built
    if not logits.isfinite().all():
        raise Unchecked("The logits are not finite.")
    loss, vocab = loss_on_random_targets(logits), logits.size(-1)
    measured = inquiry.current.measured = f"{loss:.2f}, and ln {vocab} = {math.log(vocab):.2f}"
    if loss < math.log(vocab) + 0.5:
        return
    if inquiry.model["initialises elsewhere"]:
        raise Unchecked(f"It is {measured} as built, but the script sets the weights afterwards, and is not run.")
    if loss > 2 * math.log(vocab) and logits.std() > _WIDE_LOGITS:
        name = "default-init" if inquiry.survey["tied"] and inquiry.model["table spread"] > 0.9 else "first-loss-high"
        inquiry.fault(name, f"On random targets the new model's loss is {measured}.", inquiry.survey["head place"])
    else:
        inquiry.note(
            "first-loss", f"The first loss is {measured}. Smaller initial weights would save some early steps."
        )


@check
def own_loss(inquiry: Inquiry) -> None:
    """the loss that it returns is the cross-entropy of its logits"""
    if not inquiry.model["takes targets"] or inquiry.model["convention"]["last_only"]:
        raise Unchecked("Its forward takes no targets, and the training loop is not run.")
    require_head(inquiry)
    ids, targets = inquiry.new_ids(), inquiry.new_ids() % inquiry.survey["scores"]
    found = inquiry.ask(probes.own_loss, ids, targets, inquiry.seed)
    logits = found["logits"]
    batch, length, vocab = logits.shape

    def gives(scores: torch.Tensor, wanted: torch.Tensor = targets, times: int = 1) -> bool:
        expected = times * float(F.cross_entropy(scores.mT, wanted))
        return any(math.isclose(loss, expected, rel_tol=1e-5) for loss in found["losses"])

    if gives(logits.log() if are_probabilities(logits) else logits):
        return
    if are_probabilities(logits) and gives(logits):
        inquiry.follows_from_above()
    elif gives(logits[:, :-1], targets[:, 1:]):
        inquiry.note("shifts-targets", "The loss shifts the targets itself, so batches must not shift them too.")
    elif gives(logits, times=batch * length) or gives(logits, times=length):
        inquiry.note("loss-summed", "The loss is a sum and not a mean, so it grows with the batch.")
    elif gives(logits, ids % vocab):
        inquiry.fault("trains-on-inputs", "The loss is taken against the ids, and not the targets.", found["place"])
    elif gives(logits.softmax(-1)):
        inquiry.fault("softmax-before-loss", "The loss equals the cross-entropy of their softmax.", found["place"])
    elif gives(logits.reshape(batch, vocab, length).mT):
        inquiry.fault(
            "loss-logits-scrambled", "The loss equals that of the logits viewed as (B, V, T).", found["place"]
        )
    else:
        raise Unchecked("It returns no loss, or one with other terms in it, such as smoothing or an auxiliary loss.")


@check
def overfits(inquiry: Inquiry) -> None:
    """it can overfit one batch"""
    require_head(inquiry)
    if inquiry.found("returns-probabilities", "in-place-on-the-graph", "never-initialised"):
        return inquiry.follows_from_above()
    if are_probabilities(inquiry.logits(inquiry.new_ids())[0]):
        raise Unchecked("The model returns probabilities.")
    if inquiry.status_of("all-learn") == "unchecked":
        raise Unchecked("No gradient could be taken.")
    ids, vocab = inquiry.new_ids(), inquiry.survey["scores"]
    # Each token has one successor, so that a model with other faults can still learn the batch.
    targets = torch.randperm(max(vocab, inquiry.model["id limit"]), generator=inquiry.generator)[ids] % vocab
    goal, ran_out = _GOAL * math.log(vocab), False
    runs: list[list[float]] = []
    for rate in _RATES:
        losses = inquiry.ask(probes.overfitted, ids, targets, goal, _STEPS, rate, _SECONDS)
        runs.append(losses)
        if min(losses) < _STUCK * math.log(vocab) or (ran_out := len(losses) <= _STEPS):
            break
    losses = min(runs, key=min)
    measured = inquiry.current.measured = f"{losses[0]:.2f} → {min(losses):.2f} in {len(losses) - 1} steps"
    inquiry.current.pictures.append(Picture("curve", "Loss on one batch", {"loss": losses}))
    if min(losses) < _STUCK * math.log(vocab):
        return
    if (
        ran_out
        or inquiry.audit.faults
        or inquiry.survey["width"] < _NARROWEST
        or min(losses[-10:]) < 0.98 * min(losses[:-10])
    ):
        raise Unchecked(f"The loss went {measured}, which settles nothing.")
    inquiry.fault("cannot-overfit", f"With Adam at two rates, the loss went at best {measured}.")
