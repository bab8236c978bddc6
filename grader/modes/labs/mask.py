"""Training with and without the causal mask."""

from bisect import bisect
from dataclasses import replace

import torch
from torch.nn import functional as F

from gptkata.grader.modes.labs.bench import SMALL_DOCS, Bench, real_words
from gptkata.grader.modes.training.sample_options import SampleOptions
from gptkata.grader.modes.training.trainer import Trainer
from gptkata.grader.results.labs import Curve, Findings, LineChart

SAMPLE_LENGTH = 1000


@torch.no_grad()
def _loss_by_position(trainer: Trainer) -> list[float]:
    batches = trainer.corpus.held_out_batches
    return torch.cat([F.cross_entropy(trainer.model(x).mT, y, reduction="none") for x, y in batches]).mean(0).tolist()


def run(bench: Bench) -> Findings:
    shapes = {"with the mask": SMALL_DOCS.shape, "no mask": replace(SMALL_DOCS.shape, masked=False)}
    trainers = bench.trainers(SMALL_DOCS, shapes)
    training = bench.train(trainers)
    figures, samples, curves = {}, {}, []
    for name, trainer in trainers.items():
        losses = _loss_by_position(trainer)
        written = trainer.writer.write("", SampleOptions(SAMPLE_LENGTH, seed=bench.seed))
        samples[name] = written[:170]
        curves.append(Curve(name, list(range(1, len(losses) + 1)), losses))
        figures[name] = {
            "held-out loss": sum(losses) / len(losses),
            "at the last position": losses[-1],
            "% real words": real_words(written)[1],
        }
    masked, unmasked = figures.values()
    outcome = 3 - bisect([0.5, 0.9, 1.1], unmasked["held-out loss"] / masked["held-out loss"])
    reading = (
        "Each position's target is the next position's input, and the model learned to copy it. That works as well on"
        " text it has never seen, so a held-out set does not reveal the leak."
        if outcome >= 2
        else "Each position's target is the next position's input, but in this run the model had not yet learned to"
        " copy it. Try more --steps."
    )
    lines = [
        f"The held-out loss was {masked['held-out loss']:.2f} with the mask and {unmasked['held-out loss']:.2f}"
        f" without. {reading}",
        "Sampling uses only the last position, which has no future to read. There the loss was"
        f" {masked['at the last position']:.2f} with the mask and {unmasked['at the last position']:.2f} without,"
        f" and {masked['% real words']:.0f}% against {unmasked['% real words']:.0f}% of the sampled words were real.",
    ]
    by_position = LineChart("Held-out loss at each position", "position", "nats per token", curves)
    return Findings(outcome, lines, figures, [training, by_position], samples)
