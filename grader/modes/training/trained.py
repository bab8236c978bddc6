"""From a checkpoint to a writer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gptkata.grader.modes.training.checkpoint import Checkpoint
from gptkata.grader.modes.training.ownership import MODEL_STEPS, SAMPLING_STEPS, decide
from gptkata.grader.results.training import Owners
lazy from gptkata.grader.modes.training import hardware, parts, weights
lazy from gptkata.grader.modes.training.sampling import Writer
lazy from gptkata.grader.modes.training.vocabulary import USUAL_LENGTH, writer_for

type _Writer = Writer  # a dataclass looks up its fields' types, which would import torch at once


@dataclass
class Source:
    """All that `gptkata sample` needs of a model, wherever it came from."""

    writer: _Writer
    description: str
    usual_length: int
    uses: Owners
    notes: list[str]


@contextmanager
def opened(stored: Checkpoint, folder: Path, device_name: str) -> Iterator[Source]:
    plan = stored.plan
    steps = sorted(SAMPLING_STEPS + MODEL_STEPS * plan.shape.is_the_exercise)
    ownership = decide(folder, steps)

    device = hardware.find_device(device_name)
    notes = ownership.notes() + weights.keep_lent_steps(ownership, stored)
    with parts.loaded(ownership) as loaded:
        model, limits = hardware.place(lambda: loaded.model(plan.shape), loaded, plan, device, "float32")
        with loaded.running("while the checkpoint was loaded"):
            weights.restore(model, stored)
        yield Source(
            writer_for(model, plan, stored.symbols, loaded),
            f"{Path(plan.text_file).name if plan.text_file else plan.preset}, after {stored.milestone.step:,} steps",
            USUAL_LENGTH[plan.level],
            ownership.owners(steps),
            notes + limits,
        )
