"""What the labs share: short training runs, and measures of a text."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from gptkata.grader.modes.labs import Progress
from gptkata.grader.modes.training.parts import Parts
from gptkata.grader.modes.training.presets import PRESETS, Plan, Recipe
from gptkata.grader.modes.training.running import with_text
from gptkata.grader.modes.training.shape import Shape
from gptkata.grader.modes.training.texts import docstrings
from gptkata.grader.modes.training.trainer import Trainer
from gptkata.grader.results.labs import Curve, LineChart

SMALL_DOCS = replace(
    PRESETS["docs"],
    shape=Shape(94, 32, 64, 4, 2),
    recipe=Recipe(500, 32, 5e-3, beta2=0.95, clip=1.0, warm_up=0.1, cool_down=0.3),
)


@dataclass
class Bench:
    seed: int
    steps: int | None  # in place of each lab's own
    progress: Progress
    parts: Parts = field(default_factory=Parts)

    def trainers(self, plan: Plan, shapes: dict[str, Shape]) -> dict[str, Trainer]:
        """One for each shape, untrained. All will see the same batches."""
        plan, text = with_text(plan)
        plan = replace(plan, seed=self.seed, recipe=replace(plan.recipe, steps=self.steps or plan.recipe.steps))
        return {name: Trainer(replace(plan, shape=shape), text, self.parts) for name, shape in shapes.items()}

    def train(self, trainers: dict[str, Trainer]) -> LineChart:
        for name, trainer in trainers.items():
            for step in range(steps := trainer.plan.recipe.steps):
                trainer.step()
                self.progress(f"training: {name}", step + 1, steps)
        curves = [Curve.of_losses(name, trainer.losses) for name, trainer in trainers.items()]
        return LineChart("Training loss", "step", "nats per token", curves, x_end=steps)


def nearest(value: float, choices: Sequence[float]) -> int:
    return min(range(len(choices)), key=lambda choice: abs(choices[choice] - value))


def counting_loss(symbols: Sequence[str], seen: int) -> float:
    """The lowest loss to be had from only the `seen` symbols before each one."""
    runs = Counter(tuple(symbols[end - seen : end + 1]) for end in range(seen, len(symbols)))
    beginnings = Counter[tuple[str, ...]]()
    for run, count in runs.items():
        beginnings[run[:-1]] += count
    return -sum(count * math.log(count / beginnings[run[:-1]]) for run, count in runs.items()) / runs.total()


def _words_in(text: str) -> list[str]:
    return re.findall("[a-z]{3,}", text.lower())


@cache
def _known_words() -> set[str]:
    return set(_words_in(docstrings()))


def real_words(sample: str) -> tuple[list[str], float]:
    """The words of three letters or more that the docstrings have too, and their percentage of all such words."""
    words = _words_in(sample)
    real = [word for word in words if word in _known_words()]
    return real, 100 * len(real) / max(len(words), 1)
