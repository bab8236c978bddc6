import math

import torch

from gptkata.grader.engine.judge.trial import Failure, Trial, check
from gptkata.grader.engine.worker.probes import with_gradients
from gptkata.grader.results import Picture

from . import probes

VOCAB = 7
# No size equals another, or a head's layer could be taken for a table.
OVERFIT_SIZES = {"args": (94, 9, 32, 2, 1), "vocab": 94, "context": 9, "width": 32, "heads": 2}
OVERFIT_GOAL = 0.1


def _targets(trial: Trial, batch: int, length: int) -> torch.Tensor:
    """Every id is among them if there is room, so that ignoring one shows."""
    return (torch.randperm(batch * length, generator=trial.generator) % VOCAB).view(batch, length)


def _weights(trial: Trial) -> list[torch.Tensor]:
    """Small enough that the gradient's norm stays under 1, where optional clipping changes nothing."""
    return [0.3 * trial.randn(VOCAB, 4), 0.3 * trial.randn(4, VOCAB)]


def _batches(trial: Trial) -> list[probes.Batch]:
    return [(_targets(trial, 3, 5), _targets(trial, 3, 5)) for _ in range(3)]


@check()
def loss(trial: Trial) -> None:
    """next_token_loss is the mean cross-entropy over all positions"""
    for batch, length in ((2, 4), (3, VOCAB), (1, 1)):
        trial.compare("next_token_loss", 2 * trial.randn(batch, length, VOCAB), _targets(trial, batch, length))


@check(loss)
def loss_gradient(trial: Trial) -> None:
    """the loss has the right gradient, and survives large logits"""
    for spread, tolerance in ((1, 1e-4), (300, 2e-3)):
        logits = (spread * trial.randn(3, 5, VOCAB)).clamp(-1e3, 1e3)
        about = f"next_token_loss on logits (3, 5, {VOCAB}) as large as {float(logits.abs().max()):.0f}"
        arguments = (logits, _targets(trial, 3, 5))
        trial.compare("next_token_loss", *arguments, via=with_gradients, about=about, tolerance=tolerance)


@check()
def step(trial: Trial) -> None:
    """train_step makes one update and returns the loss from before it"""
    about = "three calls of train_step on a small model, with x and y (3, 5)"
    trial.compare("train_step", _weights(trial), _batches(trial), via=probes.trained, about=about)
    got = trial.records[0].got
    if trial.failure and not trial.failure.crash:
        change = got.get("change in the weights at step 1")
        if got.get("_optimizer steps") == 0 and isinstance(change, torch.Tensor) and change.any():
            trial.failure.mistake = "optimizer-ignored"
        elif isinstance(got.get("loss returned by step 1"), torch.Tensor):
            trial.failure.mistake = "loss-returned-as-tensor"


@check(step)
def overfit(trial: Trial) -> None:
    """overfit one batch: a GPT's loss falls under 0.1"""
    tokens = torch.randperm(94, generator=trial.generator)[:18].view(2, 9)
    batch = (tokens[:, :-1].contiguous(), tokens[:, 1:].contiguous())
    like = {"losses": [0.0], "weights": trial.reference("step5_model.GPT", OVERFIT_SIZES, via=probes.standard_weights)}
    about = f"train_step on GPT{OVERFIT_SIZES['args']} with x and y (2, 8)"
    arguments = (OVERFIT_SIZES, batch, OVERFIT_GOAL)
    got = trial.run("train_step step5_model.GPT", *arguments, via=probes.overfitted, about=about, like=like)
    losses = got["losses"][:200]
    trial.pictures.append(Picture("curve", "Overfitting one batch", {"loss": losses, "ln V": [math.log(94)]}))
    # The reported losses are only drawn. The verdict rests on what the trained weights really score.
    final = trial.reference("step5_model.GPT", OVERFIT_SIZES, got["weights"], batch, via=probes.loss_with)
    trial.measured = f"{final:.3f} after {len(losses)} steps"
    if not final < OVERFIT_GOAL:
        raise Failure(f"After {len(losses)} steps on one batch, the loss is still {final:.3g}.")


@check()
def evaluation(trial: Trial) -> None:
    """evaluate returns the mean loss in eval mode"""
    for count in (3, 2, 1):
        weights = [3 * weight for weight in _weights(trial)]
        about = f"evaluate on a small model and {count} batches (3, 5)"
        trial.compare("evaluate", weights, _batches(trial)[:count], via=probes.evaluated, about=about)
    if trial.failure and isinstance(trial.records[0].got, torch.Tensor):
        trial.failure.mistake = "loss-returned-as-tensor"


@check(evaluation)
def evaluation_leaves_no_trace(trial: Trial) -> None:
    """evaluate tracks no gradients and puts the model's mode back"""
    for training in (True, False):
        mode = "training" if training else "eval"
        about = f"evaluate on a model in {mode} mode"
        arguments = (_weights(trial), _batches(trial), training)
        seen = trial.run("evaluate", *arguments, via=probes.side_effects, about=about, evidence=False)
        if seen["ran in training mode"]:
            raise Failure(f"During {about}, the model ran in training mode.", "evaluates-in-training-mode")
        if not seen["weights kept"]:
            raise Failure(f"After {about}, its weights are different.")
        if seen["tracked gradients"]:
            raise Failure(f"During {about}, gradients were being tracked.", "evaluates-with-gradients")
        if seen["gradients left off"]:
            raise Failure(f"After {about}, gradients are still turned off.", "gradients-left-off")
        if not seen["mode restored"]:
            mistake = "left-in-eval-mode" if training else "forced-into-training-mode"
            raise Failure(f"After {about}, the model or a layer in it is in the other mode.", mistake)
