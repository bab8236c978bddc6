"""AdamW with clipping and a schedule inside `step`, since the learner's `train_step` is what calls it."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.optim.adamw import adamw

from gptkata.grader.engine.worker.optimizers import skip_the_compiler
from gptkata.grader.modes.training.presets import Recipe


class ScheduledAdamW(torch.optim.Optimizer):
    """Calls torch's fused AdamW as a function, since `torch.optim.AdamW` would import torch's compiler."""

    def __init__(self, model: nn.Module, recipe: Recipe) -> None:
        self.recipe, self.updates = recipe, 0
        self.named = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        self.means = {name: torch.zeros_like(weight) for name, weight in self.named.items()}
        self.squares = {name: torch.zeros_like(weight) for name, weight in self.named.items()}
        skip_the_compiler()
        super().__init__(list(self.named.values()), {"lr": recipe.learning_rate})

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        gradients = {name: weight.grad for name, weight in self.named.items() if weight.grad is not None}
        weights: list[torch.Tensor] = [self.named[name] for name in gradients]
        self.param_groups[0]["lr"] = rate = self.recipe.rate_at(self.updates)
        with torch.no_grad():
            if self.recipe.clip:
                nn.utils.clip_grad_norm_(weights, self.recipe.clip, foreach=weights[0].is_cpu or None)
            adamw(
                weights,
                list(gradients.values()),
                [self.means[name] for name in gradients],
                [self.squares[name] for name in gradients],
                [],
                list(torch.full((len(weights),), self.updates, dtype=torch.float32, device=weights[0].device)),
                fused=True,
                lr=rate,
                beta1=0.9,
                beta2=self.recipe.beta2,
                weight_decay=self.recipe.weight_decay,
                eps=1e-8,
                amsgrad=False,
                maximize=False,
            )
        self.updates += 1
        return loss
