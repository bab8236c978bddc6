import re
from collections.abc import Callable
from functools import wraps

import torch

from gptkata.grader.engine.judge.likeness import difference
from gptkata.grader.engine.judge.trial import Failure, Trial, check
from gptkata.grader.engine.submission import kata_of_file
from gptkata.grader.katas.module_checks import LOOSE

from . import probes
from .checkpoint import Sizes, Tensors, is_mask, random_checkpoint

LOADER = "load_gpt2 step5_model.GPT"
LAYOUT = ("step3_attention.py", "step4_block.py", "step5_model.py")  # the steps that name a model's attributes
# The patterns in mistakes.toml quote MAIN's sizes. In DEEP, h.10 sorts before h.2.
MAIN, DEEP, TINY = Sizes(37, 13, 24, 4, 2), Sizes(17, 7, 10, 2, 11), Sizes(5, 14, 9, 3, 1)
# What it means if exactly the tensors that match a pattern never arrive.
LEFT_OUT = {
    r".": "gpt2-nothing-loaded",
    r"c_attn\.bias": "gpt2-mask-filter-drops-bias",
    r"\.bias": "gpt2-biases-left-out",
    r"c_\w+\.bias": "gpt2-biases-left-out",
    r"ln_.\.bias": "gpt2-biases-left-out",
    r"ln_": "gpt2-norms-left-out",
    r"ln_\d": "gpt2-norms-left-out",
    r"ln_f": "gpt2-norms-left-out",
    r"wpe": "gpt2-positions-left-out",
}


def _on_own_model(run: Callable[[Trial], None]) -> Callable[[Trial], None]:
    """A loader is written for the learner's attribute names, so failing on the kit's model proves nothing."""

    @wraps(run)
    def guarded(trial: Trial) -> None:
        try:
            run(trial)
        except Failure as failure:
            trial.failure = trial.failure or failure
        failed, job = trial.failure, trial.session.job
        lent = [name for name in LAYOUT if name in job.lent]
        if not failed or not lent or (failed.crash and failed.crash.status != "fail"):
            return
        if own := [kata for name in lent if name in job.files and (kata := kata_of_file(name))]:
            trial.records.clear()  # nothing here is evidence of a mistake
            trial.failure = Failure(
                f"Finish {own[0].id} first: `gptkata check {own[0].id}`. A loader fits the model that it was written "
                f"for, and your {own[0].file} does not pass yet, so yours can't be judged."
            )
        else:
            note = f"This ran on the kit's attribute names, because the folder has no usable {' or '.join(lent)}."
            trial.failure = Failure(f"{note}\n{failed}", failed.mistake, failed.record)

    return guarded


def _about(sizes: Sizes) -> str:
    return f"load_gpt2 on a checkpoint with {sizes}"


def _checkpoint(trial: Trial) -> Tensors:
    return random_checkpoint(MAIN, trial.generator)


def _ids(trial: Trial, sizes: Sizes) -> torch.Tensor:
    return trial.randint(sizes.vocab, 3, sizes.context)


def _values(trial: Trial, sizes: Sizes, tensors: Tensors) -> list[float]:
    found: list[float] = trial.run(LOADER, tensors, sizes.heads, via=probes.values, about=_about(sizes), like=[0.0])
    return found


def _main_values(trial: Trial) -> list[float]:
    return _values(trial, MAIN, trial.once(_checkpoint))


def _all_arrive(sizes: Sizes, tensors: Tensors, values: list[float]) -> None:
    """A loader only moves numbers about, so each must turn up among the parameters, however those are laid out."""
    held, weights = set(values), [name for name in sizes.shapes if not is_mask(name)]
    missing = [name for name in weights if not held.issuperset(tensors[name].flatten().tolist())]
    if not missing:
        return
    for dtype in (torch.float16, torch.bfloat16):
        if all(held.issuperset(tensors[name].to(dtype).flatten().tolist()) for name in weights):
            raise Failure(f"After {_about(sizes)}, the weights are rounded to {dtype}.", "gpt2-weights-rounded")
    last_block = {rf"^h\.{sizes.layers - 1}\.": "gpt2-last-block-left-out"}
    causes = (cause for pattern, cause in (LEFT_OUT | last_block).items() if missing == _matching(pattern, weights))
    shown = ", ".join(missing[:4]) + (f" and {len(missing) - 4} more" if len(missing) > 4 else "")
    raise Failure(f"After {_about(sizes)}, the model lacks values from {shown}.", next(causes, None))


def _matching(pattern: str, names: list[str]) -> list[str]:
    return [name for name in names if re.search(pattern, name)]


def _in_text_order(tensors: Tensors, layers: int) -> Tensors:
    """What a loader that sorts names as text makes of a checkpoint."""
    place = {number: str(n) for n, number in enumerate(sorted(map(str, range(layers))))}
    return {re.sub(r"(?<=^h\.)\d+", lambda match: place[match[0]], name): value for name, value in tensors.items()}


@check()
@_on_own_model
def runs(trial: Trial) -> None:
    """load_gpt2 returns your GPT, with the checkpoint's sizes"""
    arguments = (trial.once(_checkpoint), MAIN.heads, _ids(trial, MAIN))
    trial.compare(LOADER, *arguments, via=probes.logits, about=_about(MAIN), tolerance=LOOSE, form_only=True)


@check(runs)
@_on_own_model
def arrives(trial: Trial) -> None:
    """every weight in the checkpoint arrives in the model"""
    _all_arrive(MAIN, trial.once(_checkpoint), trial.once(_main_values))


@check(arrives)
@_on_own_model
def tied(trial: Trial) -> None:
    """the parameter count is the checkpoint's, with the head still tied"""
    count = len(trial.once(_main_values))
    wanted = sum(value.numel() for name, value in trial.once(_checkpoint).items() if not is_mask(name))
    if count != wanted:
        mistake = "gpt2-head-untied" if count - wanted == MAIN.vocab * MAIN.width else None
        message = f"After {_about(MAIN)}, the model has {count:,} parameters, where {wanted:,} were expected."
        raise Failure(message, mistake)


@check(tied)
@_on_own_model
def matches(trial: Trial) -> None:
    """the logits are GPT-2's"""
    arguments = (trial.once(_checkpoint), MAIN.heads, _ids(trial, MAIN))
    trial.compare(LOADER, *arguments, via=probes.logits, about=_about(MAIN), tolerance=LOOSE)


@check(matches)
@_on_own_model
def anew(trial: Trial) -> None:
    """each call gives a new model"""
    arguments = (random_checkpoint(TINY, trial.generator), TINY.heads, _ids(trial, TINY))
    about = f"the model from {_about(TINY)}, once another checkpoint has been loaded"
    via = probes.logits_after_another_load
    trial.compare(LOADER, *arguments, via=via, about=about, tolerance=LOOSE, evidence=False)


@check(matches)
@_on_own_model
def deep(trial: Trial) -> None:
    """it loads other sizes, and more than ten blocks"""
    # Trying every mistake on a model this deep would be slow, so this check names its own.
    tensors, ids = random_checkpoint(DEEP, trial.generator), _ids(trial, DEEP)
    _all_arrive(DEEP, tensors, _values(trial, DEEP, tensors))
    got = trial.run(LOADER, tensors, DEEP.heads, ids, via=probes.logits, about=_about(DEEP), evidence=False)
    if found := difference(got, trial.expected, LOOSE):
        misordered = trial.reference(LOADER, _in_text_order(tensors, DEEP.layers), DEEP.heads, ids, via=probes.logits)
        mistake = None if difference(got, misordered, LOOSE) else "gpt2-blocks-in-text-order"
        raise Failure(f"For {_about(DEEP)}, {found}.", mistake)
