"""Follows the file's sampling loop with logits that leave one sensible choice, to see which token it picks."""

import contextlib
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .subject import NotALanguageModel, Subject

_CERTAIN = 31.7  # a logit that wins at any usual temperature, equals none, and that exp() can still take


@dataclass
class Step:
    favourite: int  # of the last position
    decoy: int  # the favourite of every other position
    logits: torch.Tensor  # the last position's, as the model gave them


@dataclass(eq=False)
class Steering(TorchFunctionMode):
    subject: Subject
    scores: int  # for each position
    steps: list[Step] = field(default_factory=list)
    chances: list[torch.Tensor] = field(default_factory=list)  # what each draw was made from

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__name__", "") == "multinomial" and args:
            self.chances.append(args[0].detach().clone())
        return func(*args, **(kwargs or {}))

    def steer(self, output: Any, length: int) -> None:
        """Overwrites the logits in what the model returned for one row of this length."""
        # New tokens at each step, since a sampler may refuse to repeat itself.
        favourite = (min(self.subject.id_limit, self.scores) // 2 + len(self.steps)) % self.scores
        for positions in (length, 1):  # with a cache, or to save work, only the last may be there
            with contextlib.suppress(NotALanguageModel, RuntimeError):
                logits = self.subject.logits_in(output, 1, positions)[0]
                if logits.size(-1) == self.scores:
                    step = Step(favourite, favourite // 2, logits[-1].clone())
                    logits.zero_()
                    logits[:-1, step.decoy] = logits[-1, favourite] = _CERTAIN
                    return self.steps.append(step)

    def followed(self, shown: list[torch.Tensor]) -> list[dict[str, Any]]:
        """For as long as the model's input grows by one token: that token, and the logits next to a whole pass's."""
        prompt = text = shown[0].flatten().tolist()
        for each in shown[1 : len(self.steps) + 1]:
            *earlier, token = each.flatten().tolist()
            if earlier not in ([], text):
                break
            text = [*text, token]
        whole = self.subject.logits(torch.tensor([text]))[0, len(prompt) - 1 :]
        steps = zip(self.steps, text[len(prompt) :], whole, strict=False)
        return [vars(step) | {"picked": token, "whole": logits} for step, token, logits in steps]
