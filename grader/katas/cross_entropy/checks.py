import torch

from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.engine.worker import probes
from gptkata.grader.engine.worker.calls import Probe
from gptkata.grader.katas.function_checks import leaves_arguments_unchanged

CLASSES = 7
Batch = tuple[torch.Tensor, torch.Tensor]


def _batch(trial: Trial, *shape: int, ignored: int | None = None) -> Batch:
    """Every class is a target if there is room. Rows hold `ignored` in different numbers, as with padding."""
    targets = torch.randperm(torch.Size(shape).numel(), generator=trial.generator) % CLASSES
    if ignored is not None:
        targets[0], targets[1], targets[-2:] = 3, ignored, ignored
    targets = targets.view(shape)
    # Targets stand well above the other classes, or smoothing could leave the mean where it was.
    return trial.randn(*shape, CLASSES) + 3 * (targets[..., None] == torch.arange(CLASSES)), targets


def _compare(trial: Trial, batch: Batch, *options: float, note: str = "", via: Probe = probes.result) -> None:
    named = zip(("ignore_index", "label_smoothing"), options, strict=False)
    given = "".join(f", {name}={value}" for name, value in named)
    about = f"cross_entropy(logits {tuple(batch[0].shape)}, targets {tuple(batch[1].shape)}{given}){note}"
    trial.compare("cross_entropy", *batch, *options, via=via, about=about)


@check()
def plain(trial: Trial) -> None:
    """the loss is the mean of minus the target's log-probability"""
    for shape in ((4,), (3, 5), (2, CLASSES), (1,), (3, 1), (2, 3, 4)):
        _compare(trial, _batch(trial, *shape))


@check(plain)
def large_logits(trial: Trial) -> None:
    """logits from -1e3 to 1e3 neither overflow nor vanish"""
    logits, targets = _batch(trial, 3, 5)
    _compare(trial, ((-300 * logits).clamp(-1e3, 1e3), targets), note=" with logits as large as 1e3")
    _compare(trial, (logits + torch.tensor([-99.0, 0, 99])[:, None, None], targets), note=" with rows far apart")
    got = trial.records[0].got
    if trial.failure and isinstance(got, torch.Tensor) and not got.isfinite().all():
        trial.failure.mistake = "xent-unstable"  # whether it comes out as inf or as NaN depends on style


@check(plain)
def ignoring(trial: Trial) -> None:
    """ignored positions are left out of the mean"""
    _compare(trial, _batch(trial, 5, ignored=-100), note=" where three targets are -100")
    for marker in (-100, 0, CLASSES - 1, -1, CLASSES):
        _compare(trial, _batch(trial, 3, 5, ignored=marker), marker, note=" where some targets are ignored")
    logits, targets = _batch(trial, 3, 5)
    _compare(trial, (logits, targets.index_fill(0, torch.tensor(1), -100)), note=" where a whole row is -100")
    # A loss of exactly 0 must not be taken for an ignored position.
    certain = logits.clone()
    certain[0].scatter_(1, targets[0, :, None], 40.0)
    _compare(trial, (certain, targets), note=" where a whole row is predicted with certainty")


@check(plain)
def smoothing(trial: Trial) -> None:
    """label smoothing spreads its share over all the classes"""
    for shape, share in (((4,), 0.1), ((3, 5), 0.3), ((2, 3), 1.0)):
        _compare(trial, _batch(trial, *shape), -100, share)


@check(ignoring, smoothing)
def both(trial: Trial) -> None:
    """ignored positions are left out of the smoothing too"""
    for marker, share in ((-100, 0.2), (0, 0.4), (-1, 0.7)):
        _compare(trial, _batch(trial, 3, 5, ignored=marker), marker, share, note=" where some targets are ignored")


@check(ignoring)
def arguments_unchanged(trial: Trial) -> None:
    """logits and targets are left unchanged"""
    for share in (0.0, 0.1):
        leaves_arguments_unchanged(trial, "cross_entropy", *_batch(trial, 3, 5, ignored=-100), -100, share)


@check(both, large_logits)
def gradients(trial: Trial) -> None:
    """the gradient is right, and zero at ignored positions"""
    for share in (0.0, 0.2):
        _compare(trial, _batch(trial, 3, 5, ignored=-100), -100, share, via=probes.with_gradients)
    logits, targets = _batch(trial, 2, 3)
    _compare(trial, (-50 * logits, targets), -100, 0.1, note=" with large logits", via=probes.with_gradients)
