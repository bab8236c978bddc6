"""Moving a model's weights into a checkpoint, and back into a model that may since have been rewritten."""

from collections.abc import Mapping

import numpy as np
import torch

from gptkata.grader.modes.training.checkpoint import Arrays, Checkpoint
from gptkata.grader.modes.training.hardware import Placed
from gptkata.grader.modes.training.ownership import MODEL_STEPS, PART_OF_STEP, Ownership
from gptkata.grader.modes.training.shape import Shape
from gptkata.grader.results import UsageProblem

_SAME_LOGITS = 0.02  # of the largest; wide enough for another device, or the other form of GELU


def as_arrays(group: str, tensors: Mapping[str, torch.Tensor]) -> Arrays:
    return {f"{group}/{name}": tensor.detach().cpu().contiguous().numpy() for name, tensor in tensors.items()}


def fingerprint(placed: Placed, shape: Shape) -> np.ndarray:
    """Some logits for fixed ids. Names and shapes can't show that, say, queries and keys have changed places."""
    ids = (torch.arange(min(shape.context, 32)) ** 2 % shape.vocab_size)[None]
    was_training = placed.training
    with torch.no_grad():
        logits = Placed(placed.model, placed.device).eval()(ids)
    placed.train(was_training)
    return logits[0, :, :64].contiguous().numpy()


def fill(tensors: Mapping[str, torch.Tensor], arrays: Arrays) -> None:
    with torch.no_grad():
        for name, array in arrays.items():
            tensors[name].copy_(torch.tensor(array))


def keep_lent_steps(ownership: Ownership, stored: Checkpoint) -> list[str]:
    """Weights belong to the code that they were trained in, so the kit's stays. Returns a note if that matters."""
    steps = MODEL_STEPS if stored.plan.shape.is_the_exercise else ()
    since = {step for step in steps if stored.uses.get(PART_OF_STEP[step]) == "kit"} & ownership.passing
    ownership.passing -= since
    named = ", ".join(PART_OF_STEP[step] for step in sorted(since))
    return [f"This run began on the kit's {named}, and stays on it. A new run will use yours."] if since else []


def restore(placed: Placed, stored: Checkpoint) -> None:
    weights, arrays = dict(placed.model.named_parameters()), stored.group("model")
    now, then = ({name: tuple(each.shape) for name, each in named.items()} for named in (weights, arrays))
    if now != then:
        name = min(name for name in now | then if now.get(name) != then.get(name))
        reason = f"{name} is {now.get(name, 'absent')} in the model and {then.get(name, 'absent')} in the checkpoint"
    else:
        fill(weights, arrays)
        expected = stored.arrays["fingerprint"]
        if np.abs(fingerprint(placed, stored.plan.shape) - expected).max() <= _SAME_LOGITS * np.abs(expected).max():
            return
        reason = "the same weights now give other logits"
    raise UsageProblem(
        f"The model has been rewritten since this checkpoint was saved, or no longer passes: {reason}."
        " The checkpoint is untouched. Put the old code back, or start a new run with `gptkata train`."
    )
