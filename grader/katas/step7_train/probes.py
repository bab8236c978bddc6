from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.nn import functional as F

from gptkata.grader.engine.worker.anatomy import Anatomy, Sizes, forward

Batch = tuple[torch.Tensor, torch.Tensor]
_SEEN: set[str] = set()  # how the model was run; kept outside it, since an answer may evaluate a copy


class Tiny(nn.Module):
    """Gives other logits in eval mode, as dropout would, but with no randomness."""

    def __init__(self, table: torch.Tensor, head: torch.Tensor) -> None:
        super().__init__()
        self.table, self.head = nn.Parameter(table), nn.Parameter(head)
        self.part = nn.Identity()  # a submodule has a mode of its own

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        _SEEN.update({"training"} if self.part.training else set(), {"gradients"} if torch.is_grad_enabled() else set())
        return (self.table[ids] * (1 if self.part.training else 3)) @ self.head


class Momentum(torch.optim.Optimizer):
    """SGD with momentum. torch's own optimizers import its compiler, which takes longer than a whole check."""

    def __init__(self, model: nn.Module, lr: float) -> None:
        super().__init__(model.parameters(), {"lr": lr})
        self.steps = 0

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        self.steps += 1
        learning = [p for p in self.param_groups[0]["params"] if p.grad is not None]
        if learning:
            with torch.no_grad():
                gradient = torch.cat([p.grad.flatten() for p in learning])
                changes = (self.direction(gradient) * self.param_groups[0]["lr"]).split([p.numel() for p in learning])
                torch._foreach_sub_(
                    learning, [change.view(p.shape) for p, change in zip(learning, changes, strict=True)]
                )
        return loss

    def _average(self, name: str, value: torch.Tensor, keep: float) -> torch.Tensor:
        state = self.state[self.param_groups[0]["params"][0]]
        state[name] = torch.lerp(value, state.get(name, torch.zeros_like(value)), keep)
        return state[name] / (1 - keep**self.steps)

    def direction(self, gradient: torch.Tensor) -> torch.Tensor:
        return self._average("mean", gradient, 0.8)


class Adam(Momentum):
    def direction(self, gradient: torch.Tensor) -> torch.Tensor:
        return super().direction(gradient) / (self._average("square", gradient.square(), 0.9).sqrt() + 1e-8)


def trained(train_step: Callable[..., Any], weights: list[torch.Tensor], batches: list[Batch]) -> dict[str, Any]:
    model = Tiny(*weights)
    optimizer = Momentum(model, lr=2.0)
    observed: dict[str, Any] = {}
    for number, (x, y) in enumerate(batches, 1):
        before = nn.utils.parameters_to_vector(model.parameters()).detach()
        loss = train_step(model, optimizer, x, y)
        observed[f"loss returned by step {number}"] = loss
        observed[f"change in the weights at step {number}"] = nn.utils.parameters_to_vector(model.parameters()) - before
    return observed | {"_optimizer steps": optimizer.steps}


def evaluated(evaluate: Callable[..., Any], weights: list[torch.Tensor], batches: list[Batch]) -> Any:
    return evaluate(Tiny(*weights), batches)


def side_effects(
    evaluate: Callable[..., Any], weights: list[torch.Tensor], batches: list[Batch], training: bool
) -> dict[str, bool]:
    model = Tiny(*(weight.clone() for weight in weights)).train(training)
    _SEEN.clear()
    evaluate(model, batches)
    return {
        "ran in training mode": "training" in _SEEN,
        "tracked gradients": "gradients" in _SEEN,
        "mode restored": model.training == model.part.training == training,
        "gradients left off": not torch.is_grad_enabled() or not all(p.requires_grad for p in model.parameters()),
        "weights kept": all(map(torch.equal, model.parameters(), weights, strict=True)),
    }


def overfitted(
    train_step: Callable[..., Any], build: Callable[..., nn.Module], sizes: Sizes, batch: Batch, goal: float
) -> dict[str, Any]:
    """Train until the loss is well under `goal`. The weights go back too, so that the claim can be tested."""
    body = Anatomy(build, sizes)
    optimizer, losses = Adam(body.model, lr=0.02), []
    for module in body.model.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0
    for step in range(1, 201):
        body.model.train()
        losses.append(train_step(body.model, optimizer, *batch))
        # Dropout that is not a layer can't be turned off, and keeps the training loss high.
        if (losses[-1] < goal / 2 or step % 50 == 0) and _loss(body.model.eval(), batch) < goal / 2:
            break
    return {"losses": losses, "weights": body.read()}


def _loss(model: nn.Module, batch: Batch) -> float:
    with torch.no_grad():
        return F.cross_entropy(forward(model, batch[0]).transpose(1, 2), batch[1]).item()


def standard_weights(build: Callable[..., nn.Module], sizes: Sizes) -> dict[str, torch.Tensor]:
    return Anatomy(build, sizes).read()


def loss_with(build: Callable[..., nn.Module], sizes: Sizes, weights: dict[str, torch.Tensor], batch: Batch) -> float:
    body = Anatomy(build, sizes)
    body.write(lambda role, shape: weights[role], body.wirings)
    return _loss(body.model, batch)
