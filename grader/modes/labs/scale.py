"""How sharp softmax gets as the head grows."""

import math

import torch

from gptkata.grader.modes.labs.bench import Bench, nearest
from gptkata.grader.results.labs import Curve, Findings, LineChart

HEAD_SIZES = [4, 8, 16, 32, 64, 128, 256, 512, 1024]
POSITIONS = 64


def _sharpness(bench: Bench, q: torch.Tensor, k: torch.Tensor) -> tuple[float, float]:
    """A row's largest weight, and the trace of its softmax's Jacobian, as means."""
    everything = torch.ones(POSITIONS, POSITIONS, dtype=torch.bool)
    weights = bench.parts.get("step3", "attention")(q, k, torch.eye(POSITIONS), everything)  # as the values are I
    return weights.amax(-1).mean().item(), (weights * (1 - weights)).sum(-1).mean().item()


def run(bench: Bench) -> Findings:
    scaled, unscaled = {}, {}
    for done, size in enumerate(HEAD_SIZES, 1):
        q, k = torch.randn(2, 64, POSITIONS, size)
        scaled[size], unscaled[size] = _sharpness(bench, q, k), _sharpness(bench, q * math.sqrt(size), k)
        bench.progress("drawing queries and keys", done, len(HEAD_SIZES))
    figures = {
        f"head size {size:,}": {
            "top weight, scaled": scaled[size][0],
            "top weight, unscaled": unscaled[size][0],
            "slope, scaled": scaled[size][1],
            "slope, unscaled": unscaled[size][1],
        }
        for size in HEAD_SIZES[::2]
    }
    curves = [
        Curve(name, list(measured), [top for top, _ in measured.values()])
        for name, measured in (("divided by √(head size)", scaled), ("not divided", unscaled))
    ]
    small, large = HEAD_SIZES[0], HEAD_SIZES[-1]
    lines = [
        "A score adds up one product for each entry of the head, so its spread grows as √(head size). Undivided, the"
        f" largest weight went from {unscaled[small][0]:.0%} to {unscaled[large][0]:.0%}. Divided, it went from"
        f" {scaled[small][0]:.0%} to {scaled[large][0]:.0%}.",
        "A softmax that has already chosen passes little gradient to the queries and keys. Its slope, the sum of"
        f" p(1 − p) over a row, ended at {unscaled[large][1]:.2f} without the square root and {scaled[large][1]:.2f}"
        " with it.",
    ]
    chart = LineChart("How sharp attention is before training", "head size", "largest weight", curves, log_x=True)
    return Findings(nearest(unscaled[large][0], [0.02, 0.1, 0.5, 0.95]), lines, figures, [chart])
