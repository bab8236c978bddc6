import torch

from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.katas.function_checks import keeps_dtype, leaves_arguments_unchanged, passes_gradients_back

HALF_ROUNDING = {torch.float16: 1e-2, torch.bfloat16: 5e-2}  # ten and six steps of their precision
ZEROS_FIRST = "rms_norm on x (3, 4) whose first row is zeros"


def _rows(trial: Trial, *shape: int) -> torch.Tensor:
    """No entry is near zero, so that eps plays no part, and the mean is not zero either."""
    noise = trial.randn(*shape) + 0.5
    return noise + noise.sign()


def _zeros_first(trial: Trial) -> tuple[torch.Tensor, torch.Tensor]:
    return _rows(trial, 3, 4).index_fill(0, torch.tensor(0), 0), trial.randn(4)


@check()
def values(trial: Trial) -> None:
    """each row is divided by its root mean square and scaled"""
    # Only in the square does a statistic that has lost its axis give wrong values, and not an error.
    for shape in ((4, 4), (3, 5), (2, 3, 7), (6,), (1, 1, 4), (3, 2, 4, 5)):
        trial.compare("rms_norm", _rows(trial, *shape), trial.randn(shape[-1]))


@check(values)
def epsilon(trial: Trial) -> None:
    """eps is added to the mean square"""
    trial.compare("rms_norm", _rows(trial, 3, 5), trial.randn(5), 2.5)
    about = "rms_norm on x (2, 6) with entries near 0.001, and the default eps"
    trial.compare("rms_norm", 1e-3 * _rows(trial, 2, 6), trial.randn(6), about=about)
    about = "rms_norm on x (2, 6) with entries near 0.001, and eps=0.0"
    trial.compare("rms_norm", 1e-3 * _rows(trial, 2, 6), trial.randn(6), 0.0, about=about)
    trial.compare("rms_norm", *_zeros_first(trial), about=ZEROS_FIRST)


@check(values)
def half_dtype(trial: Trial) -> None:
    """half precision comes back as half precision"""
    for dtype, tolerance in HALF_ROUNDING.items():
        about = f"rms_norm on x (3, 8) in {dtype}"
        arguments = (_rows(trial, 3, 8).to(dtype), trial.randn(8).to(dtype))
        trial.compare("rms_norm", *arguments, about=about, tolerance=tolerance)
        keeps_dtype(trial, "rms-dtype-not-restored")


@check(epsilon, half_dtype)
def half_range(trial: Trial) -> None:
    """float16 rows survive being squared"""
    # In the widest rows even the length overflows, though their root mean square does not.
    for size, width in ((300, 8), (2000, 8), (2e-4, 8), (2000, 1200)):
        x = _rows(trial, 3, width).clamp(-5, 5) * torch.tensor([[1], [size], [size]])
        about = f"rms_norm on float16 rows of {width} entries near {size:g}"
        arguments = (x.half(), trial.randn(width).half(), 1e-8)
        trial.compare("rms_norm", *arguments, about=f"{about} and eps=1e-8", tolerance=HALF_ROUNDING[torch.float16])
    if trial.failure and not trial.failure.crash:
        trial.failure.mistake = "rms-squares-in-half"  # whether zeros or NaN come out depends on style


@check(half_range)
def half_weights(trial: Trial) -> None:
    """a large weight does not overflow a large float16 row"""
    x, weight = 2000 * _rows(trial, 3, 8).clamp(-5, 5), 40 * _rows(trial, 8)
    x[0] /= 2000  # an ordinary row, so that a wrong result can be recognised
    about = "rms_norm on float16 rows near 2000, with weights near 40"
    trial.compare("rms_norm", x.half(), weight.half(), about=about, tolerance=HALF_ROUNDING[torch.float16])


@check(values)
def arguments_unchanged(trial: Trial) -> None:
    """x and weight are left unchanged"""
    leaves_arguments_unchanged(trial, "rms_norm", _rows(trial, 3, 5), trial.randn(5))


@check(arguments_unchanged)
def gradients(trial: Trial) -> None:
    """gradients flow back to x and weight"""
    passes_gradients_back(trial, "rms_norm", _rows(trial, 2, 3, 7), trial.randn(7))
    if not trial.failure and not trial.failed(epsilon):
        passes_gradients_back(trial, "rms_norm", *_zeros_first(trial), about=ZEROS_FIRST)
