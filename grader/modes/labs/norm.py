"""Pre-norm, post-norm and no residuals, in a deep model."""

from dataclasses import replace
from typing import Any, get_args

from torch import nn

from gptkata.grader.modes.labs.bench import SMALL_DOCS, Bench, counting_loss
from gptkata.grader.modes.training.hardware import Placed
from gptkata.grader.modes.training.presets import Recipe
from gptkata.grader.modes.training.shape import Shape, Wiring
from gptkata.grader.modes.training.texts import docstrings
from gptkata.grader.modes.training.trainer import Trainer
from gptkata.grader.results.labs import Curve, Findings, LineChart

# From 0.02 and with no warm-up, even pre-norm stalls at this depth on most seeds, which would hide the difference.
PLAN = replace(SMALL_DOCS, shape=Shape(94, 32, 64, 4, 12, tied=False, default_init=True), recipe=Recipe(150, 16, 3e-3))
_OUTCOMES = [["pre-norm", "post-norm", "no residuals"], ["pre-norm", "post-norm"], ["pre-norm"]]


def _gradient_by_depth(trainer: Trainer) -> list[float]:
    """The length of the gradient of each block's weights, on one batch, in float32."""
    model: Any = trainer.model.model
    x, y = trainer.corpus.train_batches[0]
    trainer.optimizer.zero_grad()
    trainer.parts.get("step7", "next_token_loss")(Placed(model)(x), y).backward()
    return [
        nn.utils.parameters_to_vector(weight.grad for weight in block.parameters()).double().norm().item()
        for block in model.blocks
    ]


def _depth_chart(when: str, gradients: dict[str, list[float]]) -> LineChart:
    curves = [Curve(name, list(range(1, len(lengths) + 1)), lengths) for name, lengths in gradients.items()]
    return LineChart(f"Gradient at each depth, {when} training", "block", "gradient norm", curves, log_y=True)


def run(bench: Bench) -> Findings:
    trainers = bench.trainers(PLAN, {wiring: replace(PLAN.shape, wiring=wiring) for wiring in get_args(Wiring)})
    before = {name: _gradient_by_depth(trainer) for name, trainer in trainers.items()}
    training = bench.train(trainers)
    after = {name: _gradient_by_depth(trainer) for name, trainer in trainers.items()}
    figures = {
        name: {
            "loss": trainer.loss_on(trainer.corpus.train_batches),
            "first ÷ last gradient, before": before[name][0] / before[name][-1],
            "after": after[name][0] / after[name][-1],
        }
        for name, trainer in trainers.items()
    }
    guess = counting_loss(docstrings(), 0)
    learned = [name for name, row in figures.items() if row["loss"] <= guess - 0.1]

    def listed(column: str, form: str) -> str:
        return ", ".join(f"{name} {row[column]:{form}}" for name, row in figures.items())

    lines = [
        f"Letter frequencies alone give a loss of {guess:.2f}. The models ended at: {listed('loss', '.2f')}.",
        f"By then, the first block's gradient as a multiple of the last block's was: {listed('after', '.2g')}.",
        "Pre-norm leaves a path of plain additions from the loss to every block. In post-norm that path crosses 24"
        " norms, which is why it usually needs a warm-up or a lower rate. With no residuals there is no such path.",
    ]
    outcome = _OUTCOMES.index(learned) if learned in _OUTCOMES else len(_OUTCOMES)
    return Findings(outcome, lines, figures, [training, _depth_chart("before", before), _depth_chart("after", after)])
