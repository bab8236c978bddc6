"""A model, its optimizer and its text, one step at a time."""

import math

import numpy as np
import torch

from gptkata.grader.modes.training import weights
from gptkata.grader.modes.training.checkpoint import Checkpoint
from gptkata.grader.modes.training.corpus import Batch, Corpus
from gptkata.grader.modes.training.hardware import CPU, Placed, place
from gptkata.grader.modes.training.optimizer import ScheduledAdamW
from gptkata.grader.modes.training.parts import Parts
from gptkata.grader.modes.training.presets import Plan
from gptkata.grader.modes.training.sample_options import SampleOptions
from gptkata.grader.modes.training.texts import Text
from gptkata.grader.modes.training.vocabulary import writer_for
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.training import Milestone, Owners

_GLIMPSE = {"character": 160, "word": 30}  # the length of a milestone's sample
_EXPLODED = 10  # times the first loss


class Diverged(UsageProblem):
    def __init__(self, loss: float, step: int, plan: Plan) -> None:
        what = f"exploded to {loss:.3g}" if math.isfinite(loss) else "became NaN"
        super().__init__(
            f"The loss {what} at step {step}. Try a lower --learning-rate than {plan.recipe.learning_rate:g}."
        )


class Trainer:
    def __init__(
        self, plan: Plan, text: Text, parts: Parts, device: torch.device = CPU, precision: str = "auto"
    ) -> None:
        self.plan, self.text, self.parts = plan, text, parts
        self.losses: list[float] = []
        with parts.running("while the text was turned into ids"):
            self.corpus = Corpus(text, plan, parts)
        self.model, self.notes = place(self._new_model, parts, plan, device, precision)
        self.optimizer = ScheduledAdamW(self.model.model, plan.recipe)
        # One token at a time, converting the weights to bfloat16 would cost more than it saves.
        self.writer = writer_for(Placed(self.model.model, self.model.device), plan, text.symbols, parts)

    def _new_model(self) -> torch.nn.Module:
        self.parts.seed(self.plan.seed)
        return self.parts.model(self.plan.shape)

    def step(self) -> None:
        self.parts.seed(self.plan.seed, len(self.losses) + 1)
        with self.parts.running("in a training step"):
            train_step = self.parts.get("step7", "train_step")
            loss = float(train_step(self.model, self.optimizer, *self.corpus.random_batch()))
        if not math.isfinite(loss):
            raise Diverged(loss, len(self.losses) + 1, self.plan)
        self.losses.append(loss)

    def _loss_on(self, batches: list[Batch]) -> float:
        with self.parts.running("while the loss was measured"):
            loss = float(self.parts.get("step7", "evaluate")(self.model, batches))
        if not loss <= _EXPLODED * max(self.losses[0], 1):
            raise Diverged(loss, len(self.losses), self.plan)
        return loss

    def milestone(self) -> Milestone:
        """Raises Diverged for a model that is not worth keeping."""
        train_loss = self._loss_on(self.corpus.train_batches)
        held_out_loss = self._loss_on(self.corpus.held_out_batches) if self.corpus.held_out_batches else None
        sample = self.writer.write("", SampleOptions(_GLIMPSE[self.plan.level], seed=self.plan.seed))
        return Milestone(len(self.losses), train_loss, held_out_loss, sample)

    def checkpoint(self, milestone: Milestone, uses: Owners) -> Checkpoint:
        with self.parts.running("while the model was saved"):
            arrays = {"losses": np.array(self.losses), "fingerprint": weights.fingerprint(self.model, self.plan.shape)}
        arrays |= weights.as_arrays("model", dict(self.model.model.named_parameters()))
        arrays |= weights.as_arrays("means", self.optimizer.means)
        arrays |= weights.as_arrays("squares", self.optimizer.squares)
        return Checkpoint(self.plan, self.text.symbols, self.text.digest, uses, milestone, arrays)

    def take_up(self, stored: Checkpoint) -> None:
        with self.parts.running("while the checkpoint was loaded"):
            weights.restore(self.model, stored)
        weights.fill(self.optimizer.means, stored.group("means"))
        weights.fill(self.optimizer.squares, stored.group("squares"))
        self.losses[:] = stored.arrays["losses"].tolist()
        self.optimizer.updates = len(self.losses)
