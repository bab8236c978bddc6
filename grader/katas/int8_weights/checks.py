from typing import Any

import torch

from gptkata.grader.engine.judge.trial import Failure, Trial, check
from gptkata.grader.engine.worker import probes
from gptkata.grader.katas.function_checks import leaves_arguments_unchanged

INTS, SCALES = "tensor of ints", "tensor of scales"


def _scales(trial: Trial, rows: int) -> torch.Tensor:
    """Far apart, and too large for the stub's epsilon to show."""
    return torch.logspace(-1.5, 0, rows)[trial.randn(rows).argsort()] * (1 + 0.1 * trial.randn(rows).clamp(-2, 2))


def _weight(trial: Trial, rows: int, columns: int) -> torch.Tensor:
    """No entry is near a half step. The largest is negative in the even rows and positive in the odd ones."""
    steps = trial.randint(221, rows, columns) - 110 + 0.3 * trial.randn(rows, columns).sign()
    steps[torch.arange(rows), trial.randint(columns, rows)] = 127 * (2.0 * (torch.arange(rows) % 2) - 1)
    return steps * _scales(trial, rows)[:, None]


def _about(weight: torch.Tensor) -> str:
    return f"quantize(weight {tuple(weight.shape)})"


@check()
def rows(trial: Trial) -> None:
    """each row has its own scale and rounds to the nearest int"""
    for weight in (_weight(trial, *shape) for shape in ((2, 3), (5, 5), (7, 40), (1, 6), (4, 1))):
        trial.compare("quantize", [INTS, SCALES], weight, via=probes.named_parts, about=_about(weight))


@check(rows)
def zero_row(trial: Trial) -> None:
    """a row of zeros gets zeros and a positive scale"""
    weight = _weight(trial, 3, 5)
    weight[1] = 0
    about = f"{_about(weight)} whose row 1 is all zeros"
    trial.compare("quantize", [INTS, "_scales"], weight, via=probes.named_parts, about=about, evidence=False)
    if not trial.failure:
        scales, expected = trial.records[0].got["_scales"], trial.expected["_scales"]
        if scales[1] <= 0:
            raise Failure(f"For {about}, that row's scale is {float(scales[1]):g}.", "int8-zero-scale")
        if not torch.allclose(scales[::2].float(), expected[::2], rtol=1e-3):
            raise Failure(f"For {about}, the other rows' scales are wrong. Does your guard touch them too?")


@check(rows)
def small_weights(trial: Trial) -> None:
    """weights as small as a real model's still use the whole range"""
    steps = trial.randint(221, 3, 6) - 110.0  # whole steps, which the stub's epsilon moves by under a third
    steps[:, 2] = 127
    weight, about = 4e-4 * steps, "quantize(weight (3, 6) with entries up to 0.05)"
    trial.compare("quantize", [INTS, "_scales"], weight, via=probes.named_parts, about=about)


def _layer(trial: Trial, leading: tuple[int, ...], inputs: int, outputs: int) -> list[Any]:
    ints = (trial.randint(255, outputs, inputs) - 127).to(torch.int8)
    return [trial.randn(*leading, inputs), ints, _scales(trial, outputs) / 30]


@check()
def linear(trial: Trial) -> None:
    """int8_linear applies the weight that the ints stand for"""
    for sizes in (((2,), 4, 4), ((3,), 5, 2), ((2, 3), 40, 7), ((), 6, 3), ((1, 1), 3, 1)):
        trial.compare("int8_linear", *_layer(trial, *sizes))


@check(linear)
def with_bias(trial: Trial) -> None:
    """the bias is added as it is"""
    for leading, inputs, outputs in (((2,), 5, 3), ((3, 2), 9, 4)):
        trial.compare("int8_linear", *_layer(trial, leading, inputs, outputs), trial.randn(outputs))


@check(rows, with_bias)
def arguments_unchanged(trial: Trial) -> None:
    """the arguments are left unchanged"""
    leaves_arguments_unchanged(trial, "quantize", _weight(trial, 3, 4))
    leaves_arguments_unchanged(trial, "int8_linear", *_layer(trial, (2,), 4, 3), trial.randn(3))
