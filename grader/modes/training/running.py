"""One call of `gptkata train`. Bad input is refused before torch is imported."""

import math
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from gptkata.grader.modes.training import checkpoint
from gptkata.grader.modes.training.ownership import MODEL_STEPS, PART_OF_STEP, decide
from gptkata.grader.modes.training.presets import Plan, Wishes
from gptkata.grader.modes.training.texts import Text, text_for
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.training import Training
lazy from gptkata.grader.modes.training import hardware, parts, weights
lazy from gptkata.grader.modes.training.trainer import Diverged, Trainer

MILESTONES = 5
SECONDS_BETWEEN_SAVES = 60  # at most


@dataclass(frozen=True)
class Setting:
    folder: Path
    checkpoint: Path
    resume: bool = False
    device: str = "cpu"
    precision: str = "auto"


def with_text(plan: Plan) -> tuple[Plan, Text]:
    """The plan, with what only its text can settle."""
    text = text_for(plan)
    plan = replace(plan, shape=replace(plan.shape, vocab_size=len(text.symbols)), opening=text.opening)
    plan.check_size()
    return plan, text


@contextmanager
def _stop_requests() -> Iterator[list[int]]:
    """The first Ctrl-C is only noted, so that it can't land inside an update. A second one stops at once."""
    requests: list[int] = []

    def note(number: int, frame: object) -> None:
        if requests:
            raise KeyboardInterrupt
        requests.append(number)

    usual = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield requests
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


def _run(trainer: Trainer, run: Training, path: Path, show: Callable[[Training], None]) -> None:
    start = saved = time.monotonic()
    with _stop_requests() as stopping:
        show(run)
        while not run.finished:
            trainer.step()
            stop, now = bool(stopping), time.monotonic()
            is_due = run.step % math.ceil(run.steps / MILESTONES) == 0 or now - saved > SECONDS_BETWEEN_SAVES
            if stop or is_due or run.finished:
                milestone = trainer.milestone()
                checkpoint.write(path, trainer.checkpoint(milestone, run.uses), is_another_run=not run.milestones)
                run.milestones.append(milestone)
                saved = time.monotonic()
            run.seconds = time.monotonic() - start
            show(run)
            if stop:
                return


def train(wishes: Wishes, setting: Setting, show: Callable[[Training], None]) -> Training:
    """`show` is called before the first step and after each one. After Ctrl-C the run is returned unfinished."""
    with checkpoint.reserved(setting.checkpoint):
        stored = checkpoint.read(setting.checkpoint) if setting.resume else None
        if not stored:
            checkpoint.check_replaceable(setting.checkpoint)
        plan, text = with_text(wishes.resumed_plan(stored.plan) if stored else wishes.new_plan())
        if stored and stored.text_digest != text.digest:
            raise UsageProblem(
                f"The text ({text.name}) is not what that run began on. Leave out --resume to start anew."
            )
        if stored and wishes.recipe.get("steps") and plan.recipe.steps < stored.milestone.step:
            raise UsageProblem(f"That run has already done {stored.milestone.step:,} steps. --steps is the total.")
        return _train(plan, text, stored, setting, show)


def _train(
    plan: Plan, text: Text, stored: checkpoint.Checkpoint | None, setting: Setting, show: Callable[[Training], None]
) -> Training:
    steps = [step for step in PART_OF_STEP if plan.shape.is_the_exercise or step not in MODEL_STEPS]
    ownership = decide(setting.folder, steps)

    device = hardware.find_device(setting.device)
    notes = ownership.notes() + (weights.keep_lent_steps(ownership, stored) if stored else [])
    if not plan.shape.is_the_exercise:
        notes.append(f"The {plan.preset} model differs from the exercise's, so it is always the kit's.")
    with parts.loaded(ownership) as loaded:
        trainer = Trainer(plan, text, loaded, device, setting.precision)
        if stored:
            trainer.take_up(stored)
        run = Training(
            preset=plan.preset,
            text=text.name,
            level=plan.level,
            tokens=text.length,
            vocab_size=plan.shape.vocab_size,
            parameters=trainer.parameters,
            seed=plan.seed,
            device=str(trainer.model.device),
            precision="bfloat16" if trainer.model.autocasts else "float32",
            uses=ownership.owners(steps),
            notes=notes + trainer.notes,
            steps=plan.recipe.steps,
            resumed_from=len(trainer.losses),
            losses=trainer.losses,
            milestones=[stored.milestone] if stored else [],
            checkpoint=str(setting.checkpoint),
        )
        try:
            _run(trainer, run, setting.checkpoint, show)
        except (Diverged, parts.CodeFailed) as failure:
            kept = f"is from step {run.milestones[-1].step}" if run.milestones else "is as it was"
            fate = f"The checkpoint {kept}." if setting.checkpoint.exists() else "Nothing was saved."
            raise UsageProblem(f"{failure}\n{fate}") from None
    return run
