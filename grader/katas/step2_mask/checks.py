import torch

from gptkata.grader.engine.judge.trial import Failure, Trial, check
from gptkata.grader.engine.worker import probes
from gptkata.grader.katas.masks import causal, scattered
from gptkata.grader.results import Picture


@check()
def mask(trial: Trial) -> None:
    """a position may look at itself and everything earlier"""
    for size in (3, 6, 1, trial.random.randrange(70, 140)):
        trial.compare("causal_mask", size)
    yours = trial.records[1].got
    if isinstance(yours, torch.Tensor) and yours.shape == (6, 6):
        grids = {"yours": yours.float().tolist(), "expected": causal(6).float().tolist()}
        trial.pictures.append(Picture("grids", "causal_mask(6)", grids))


@check()
def weights(trial: Trial) -> None:
    """hidden weights are zero and rows sum to one"""
    trial.compare("masked_softmax", trial.randn(3, 3), causal(3))
    trial.compare("masked_softmax", 2 * trial.randn(2, 5, 5), scattered(trial, 5))
    trial.compare("masked_softmax", 2 * trial.randn(2, 3, 4, 4), causal(4))
    trial.compare("masked_softmax", trial.randn(1, 1, 1), causal(1))
    # A score that is exactly zero must not be mistaken for a hidden one.
    trial.compare("masked_softmax", trial.randn(4, 4).clamp(min=0).fill_diagonal_(0), causal(4))


@check(weights)
def large_scores(trial: Trial) -> None:
    """scores from -1e4 to 1e4 neither overflow nor leak"""
    visible = causal(4)
    near = trial.randint(4, 4, 4).float()
    cases = {
        "scores near 1e4": 1e4 - near,
        "scores near -1e4": near - 1e4,
        "visible scores near -1e4 and hidden ones at 1e4": torch.where(visible, near - 1e4, 1e4),
        "rows of very different sizes": near + torch.tensor([[-9e3], [9e3], [0], [-500]]),
    }
    for about, scores in cases.items():
        # Subtracting a log-sum-exp of this size is a right way to do it, and leaves errors of 1e-3.
        trial.compare("masked_softmax", scores, visible, about=f"masked_softmax on {about}", tolerance=5e-3)


@check(weights)
def arguments_unchanged(trial: Trial) -> None:
    """masked_softmax leaves its arguments unchanged"""
    arguments = (trial.randn(4, 4), causal(4))
    if changed := trial.run("masked_softmax", *arguments, via=probes.changed_arguments, like=[0]):
        raise Failure(f"After the call, `{'scores' if changed[0] == 0 else 'mask'}` is different.", "argument-changed")


@check(weights)
def gradients(trial: Trial) -> None:
    """gradients flow back to the scores"""
    trial.compare("masked_softmax", trial.randn(2, 5, 5), scattered(trial, 5), via=probes.with_gradients)
