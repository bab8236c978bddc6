"""PyTorch's default initialisation against a standard deviation of 0.02."""

import math
from dataclasses import replace

import torch

from gptkata.grader.modes.labs.bench import Bench, nearest
from gptkata.grader.modes.training.presets import PRESETS
from gptkata.grader.modes.training.trainer import Trainer
from gptkata.grader.results.labs import Findings


@torch.no_grad()
def _first_logits(trainer: Trainer) -> dict[str, float]:
    x, _ = trainer.corpus.train_batches[0]
    logits = trainer.model(x)
    return {"logit std": logits.std().item(), "% repeating input": 100 * (logits.argmax(-1) == x).float().mean().item()}


def run(bench: Bench) -> Findings:
    plan = replace(PRESETS["docs"], recipe=replace(PRESETS["docs"].recipe, steps=150, batch_size=16))
    shapes = {
        "default, tied": replace(plan.shape, default_init=True),
        "default, untied": replace(plan.shape, default_init=True, tied=False),
        "0.02, tied": plan.shape,
    }
    trainers = bench.trainers(plan, shapes)
    at_first = {name: _first_logits(trainer) for name, trainer in trainers.items()}
    chart = replace(bench.train(trainers), log_y=True)
    figures = {
        name: {"first loss": each.losses[0], **at_first[name], "last loss": each.loss_on(each.corpus.train_batches)}
        for name, each in trainers.items()
    }
    tied, untied, small = figures.values()
    lines = [
        f"The first loss was {tied['first loss']:.1f} with the defaults and {small['first loss']:.2f} with 0.02,"
        f" against ln V = {math.log(plan.shape.vocab_size):.2f}.",
        "nn.Embedding starts at a standard deviation of 1, and a tied head multiplies by that same table. A token's"
        f" vector matches its own row best, so at {tied['% repeating input']:.0f}% of positions the untrained model"
        " bet on the token it had just read.",
        f"An untied head has nn.Linear's small weights, and began at {untied['first loss']:.2f}. After training, the"
        f" tied models stood at {tied['last loss']:.2f} with the defaults and {small['last loss']:.2f} with 0.02, and"
        f" the untied one at {untied['last loss']:.2f}.",
    ]
    return Findings(nearest(tied["first loss"], [4.5, 10, 60, 1000]), lines, figures, [chart])
