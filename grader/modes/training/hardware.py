"""Where a model runs, and in what precision."""

from collections.abc import Callable
from contextlib import nullcontext, suppress

import torch
from torch import nn
from torch.nn import functional as F

from gptkata.grader.modes.training.parts import CodeFailed, Parts
from gptkata.grader.modes.training.presets import Plan
from gptkata.grader.results import UsageProblem

CPU = torch.device("cpu")
# Below this many multiplications in a linear layer, converting to bfloat16 costs what it saves.
_WORTH_CONVERTING = 1_000_000


class Placed(nn.Module):
    """A model that takes ids and gives float32 logits on the CPU, wherever and however it works.

    So a learner's loss and sampler need know nothing of devices, and never add up in bfloat16.
    """

    def __init__(self, model: nn.Module, device: torch.device = CPU, bfloat16: bool = False) -> None:
        super().__init__()
        self.model, self.device, self.autocasts = model.to(device), device, bfloat16

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        # As a context, the device is also where a mask made without `device=` lands.
        with nullcontext() if self.device == CPU else self.device:
            with torch.autocast(self.device.type, torch.bfloat16) if self.autocasts else nullcontext():
                logits: torch.Tensor = self.model(ids.to(self.device))
        return logits.to(CPU, torch.float32)


def find_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.ones(1, device=device).item()
    except Exception:  # each kind of device has its own way to be missing
        here = ["cpu", *(f"cuda:{number}" for number in range(torch.cuda.device_count()))]
        here += ["mps"] * torch.backends.mps.is_available()
        raise UsageProblem(f"There is no device {name!r} here. PyTorch can use: {', '.join(here)}.") from None
    return CPU if device.type == "cpu" else device


def has_fast_bfloat16(device: torch.device) -> bool:
    """By the instructions and not by a timing, so that a seed gives the same run each time."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    has_instructions = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)  # not public, so it may be missing
    return device == CPU and torch.backends.mkldnn.is_available() and has_instructions()


def _gradient(model: Placed, parts: Parts, ids: torch.Tensor) -> torch.Tensor:
    parts.seed(0)  # the same dropout each time
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    F.cross_entropy(model(ids).flatten(0, 1), ids.roll(1).flatten()).backward()
    gradient = torch.cat([weight.grad.flatten() for weight in weights if weight.grad is not None])
    model.zero_grad()
    return gradient


def place(
    build: Callable[[], nn.Module], parts: Parts, plan: Plan, device: torch.device, precision: str
) -> tuple[Placed, list[str]]:
    """A new model, as fast as a rehearsal shows that its code can run, and notes on what it could not do."""
    ids = torch.arange(2 * plan.shape.context).view(2, -1) % plan.shape.vocab_size
    notes = []

    def rehearse(on: torch.device, bfloat16: bool) -> torch.Tensor:
        with parts.running("in a first pass through the model"):
            return _gradient(Placed(build(), on, bfloat16), parts, ids)

    if device != CPU:
        try:
            rehearse(device, False)
        except CodeFailed as failure:
            notes.append(f"Your model can't run on {device}, so it runs on the CPU. {failure}")
            device = CPU
    is_large = plan.recipe.batch_size * plan.shape.context * plan.shape.width**2 >= _WORTH_CONVERTING
    bfloat16 = precision == "bfloat16" or (precision == "auto" and is_large and has_fast_bfloat16(device))
    if bfloat16:
        exact, bfloat16 = rehearse(device, False), False
        with suppress(CodeFailed, RuntimeError):  # a backward pass fails with none of the learner's lines in sight
            bfloat16 = bool(F.cosine_similarity(exact, rehearse(device, True), dim=0) > 0.98)
        if not bfloat16:
            notes.append("The model fails or loses accuracy in bfloat16, so it trains in float32, which is slower.")
    with parts.running("while the model was built"):
        return Placed(build(), device, bfloat16), notes
