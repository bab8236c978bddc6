import torch

from gptkata.grader.engine.judge.trial import Failure, Trial, check

from . import probes

VOCAB, WIDTH, PADDING = 7, 6, -100
Shape = tuple[int, int]


def _weights(trial: Trial) -> list[torch.Tensor]:
    """Large enough that the gradient's norm is above 1, where clipping would show."""
    return [0.5 * trial.randn(VOCAB, WIDTH), 3 * trial.randn(WIDTH, VOCAB)]


def _micro_batch(trial: Trial, shape: Shape, padded: int = 0) -> probes.Batch:
    """Every id is a target if there is room, so that ignoring one shows. `padded` targets, anywhere, are padding."""
    size = shape[0] * shape[1]
    targets = torch.randperm(size, generator=trial.generator) % VOCAB
    targets[torch.randperm(size, generator=trial.generator)[:padded]] = PADDING
    return trial.randint(VOCAB, *shape), targets.view(shape)


def _compare(trial: Trial, note: str, *calls: list[probes.Batch]) -> None:
    shapes = ", ".join(str(tuple(x.shape)) for x, _ in calls[0])
    about = f"accumulated_step on micro-batches {shapes}{note}"
    trial.compare("accumulated_step", _weights(trial), list(calls), via=probes.updates, about=about)


@check()
def equal_pieces(trial: Trial) -> None:
    """equal micro-batches give the update and the loss of one large batch"""
    _compare(trial, ", called twice", *([_micro_batch(trial, (2, 5)) for _ in range(3)] for _ in range(2)))
    _compare(trial, "", [_micro_batch(trial, (3, 4))])


@check()
def one_at_a_time(trial: Trial) -> None:
    """only one micro-batch is in memory at a time"""
    micro_batches, size = [_micro_batch(trial, (2, 5)) for _ in range(4)], 10
    about = f"accumulated_step on four micro-batches of {size} positions"
    like = {"in one pass": size, "in memory": size}
    most = trial.run("accumulated_step", _weights(trial), micro_batches, via=probes.positions, about=about, like=like)
    if most["in one pass"] > size:
        raise Failure(f"In {about}, the model was given {most['in one pass']} at once.", "accum-one-large-batch")
    if most["in memory"] > size:
        raise Failure(f"In {about}, the activations of {most['in memory']} were held at once.", "accum-graphs-kept")


@check(equal_pieces, one_at_a_time)
def unequal_pieces(trial: Trial) -> None:
    """every token weighs the same, whatever the size of its micro-batch"""
    for shapes in (((1, 5), (4, 5)), ((3, 2), (1, 9), (2, 4), (1, 1))):
        _compare(trial, "", [_micro_batch(trial, shape) for shape in shapes])


@check(unequal_pieces)
def padding(trial: Trial) -> None:
    """padding does not count"""
    _compare(trial, " with 0, 7 and 3 targets of -100", [_micro_batch(trial, (2, 5), padded) for padded in (0, 7, 3)])


@check(padding)
def batches_unchanged(trial: Trial) -> None:
    """the micro-batches are left unchanged"""
    arguments = (_weights(trial), *_micro_batch(trial, (2, 5), 3))
    about = "accumulated_step on one micro-batch with padding"
    if trial.run("accumulated_step", *arguments, via=probes.changes_the_batch, about=about, like=True):
        raise Failure(f"After {about}, that micro-batch is different.", "argument-changed")


@check(padding)
def only_padding(trial: Trial) -> None:
    """a micro-batch that is all padding does no harm"""
    for place, amounts in {"second": (2, 10, 0), "first": (10, 0, 4), "last": (1, 3, 10)}.items():
        calls = ([_micro_batch(trial, (2, 5), padded) for padded in amounts] for _ in range(2))
        _compare(trial, f" of which the {place} is all padding, called twice", *calls)
