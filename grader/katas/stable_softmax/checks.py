import torch

from gptkata.grader.engine.judge.trial import Failure, Trial, check
from gptkata.grader.katas.function_checks import leaves_arguments_unchanged, passes_gradients_back

ROUNDING = 5e-3  # subtracting a log-sum-exp near 1e4 is a right way to do it, and leaves errors of 1e-3


def _along_any_axis(trial: Trial, function: str) -> None:
    trial.compare(function, trial.randn(4))
    # Only in a square does a sum that has lost its axis give wrong values, and not an error.
    for shape, dim in (((3, 3), -1), ((2, 5), -1), ((4, 4), 0), ((2, 3, 5), 1), ((5, 2, 3, 4), -3), ((3, 1), 1)):
        trial.compare(function, trial.randn(*shape), dim)
    trial.compare(function, trial.randn(2, 3, 5))


def _on_extremes(trial: Trial, function: str) -> None:
    def row() -> torch.Tensor:
        return torch.randperm(4, generator=trial.generator).float()

    # Each case has an ordinary slice too, so that a wrong result is more than NaN and can be recognised.
    apart = torch.stack([row(), 1e4 - row(), row() - 1e4])
    cases = {
        "rows near 0, 1e4 and -1e4": (apart, -1),
        "columns near 0, 1e4 and -1e4, with dim 0": (apart.T.contiguous(), 0),
        "rows near 0 and -1e4": (torch.stack([row(), row() - 1e4]), -1),
        "a row with gaps of 40": (torch.stack([row(), 40 * row()]), -1),
        "a row with gaps of 150": (torch.stack([row(), 150 * row()]), -1),
        "a row from -1e4 to 1e4": (torch.stack([row(), torch.tensor([-1e4, 1e4, -1e4, 1e4 - 1])]), -1),
        # Last, because softmax is then held to exact zeros here.
        "a row that holds -inf": (torch.stack([row(), row().index_fill(0, torch.tensor([0, 2]), -torch.inf)]), -1),
    }
    for about, arguments in cases.items():
        trial.compare(function, *arguments, about=f"{function} on {about}", tolerance=ROUNDING)


@check()
def probabilities(trial: Trial) -> None:
    """softmax is right along any axis"""
    _along_any_axis(trial, "softmax")


@check(probabilities)
def extreme_probabilities(trial: Trial) -> None:
    """softmax survives values from -1e4 to 1e4, and -inf"""
    _on_extremes(trial, "softmax")
    if not trial.failure and (left := float(trial.records[-1].got[trial.expected == 0].abs().max())):
        raise Failure(f"In softmax, an entry of -inf gets probability {left:.2g}, and not 0.", "stable-floor")


@check()
def logarithms(trial: Trial) -> None:
    """log_softmax is right along any axis"""
    _along_any_axis(trial, "log_softmax")


@check(logarithms)
def extreme_logarithms(trial: Trial) -> None:
    """log_softmax stays right where the probability underflows"""
    _on_extremes(trial, "log_softmax")


@check(probabilities, logarithms)
def arguments_unchanged(trial: Trial) -> None:
    """both leave x unchanged"""
    for function in ("softmax", "log_softmax"):
        leaves_arguments_unchanged(trial, function, trial.randn(3, 5).index_fill(1, torch.tensor(2), -torch.inf))


@check(extreme_probabilities, extreme_logarithms, arguments_unchanged)
def gradients(trial: Trial) -> None:
    """gradients flow back to x"""
    for function in ("softmax", "log_softmax"):
        passes_gradients_back(trial, function, trial.randn(2, 3, 5), 1)
        tied = torch.tensor([[200.0, 200.0, 199.0, -100.0]])
        about = f"{function} on a row whose largest value, 200, comes twice"
        passes_gradients_back(trial, function, tied, about=about, tolerance=ROUNDING)
