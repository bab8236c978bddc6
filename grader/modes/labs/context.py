"""Time and memory against the length of the context."""

import time
from bisect import bisect
from dataclasses import replace

import torch
from torch import nn

from gptkata.grader.modes.labs.bench import Bench
from gptkata.grader.modes.training.presets import PRESETS
from gptkata.grader.results.labs import Curve, Findings, LineChart

LENGTHS = [64, 128, 256, 512, 1024, 2048]
SHAPE = replace(PRESETS["docs"].shape, context=LENGTHS[-1])


def _megabytes_kept(model: nn.Module, ids: torch.Tensor) -> tuple[float, float]:
    """What autograd keeps besides the weights: all of it, and what is in T × T tables."""
    weights = {weight.untyped_storage().data_ptr() for weight in model.parameters()}
    kept: dict[int, tuple[int, bool]] = {}

    def note(tensor: torch.Tensor) -> torch.Tensor:
        storage = tensor.untyped_storage()
        if storage.data_ptr() not in weights:
            kept[storage.data_ptr()] = storage.nbytes(), tensor.shape[-2:] == (ids.size(1),) * 2
        return tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        model(ids)
    return sum(size for size, _ in kept.values()) / 1e6, sum(size for size, square in kept.values() if square) / 1e6


def _milliseconds(model: nn.Module, ids: torch.Tensor) -> float:
    start = time.perf_counter()
    model(ids).sum().backward()
    return (time.perf_counter() - start) * 1000


def run(bench: Bench) -> Findings:
    model = bench.parts.model(SHAPE)
    figures = {}
    for done, length in enumerate(LENGTHS, 1):
        ids = torch.randint(SHAPE.vocab_size, (1, length))
        kept, square = _megabytes_kept(model, ids)
        quickest = min(_milliseconds(model, ids) for _ in range(3))
        figures[f"T {length:,}"] = {"scores per head": length**2, "ms": quickest, "MB": kept, "MB in T × T": square}
        bench.progress("forward and backward", done, len(LENGTHS))

    first, second, *_, half, whole = figures.values()
    lines = [
        f"Doubling T from {LENGTHS[0]} multiplied the memory by {second['MB'] / first['MB']:.1f} and the time by"
        f" {second['ms'] / first['ms']:.1f}. Doubling it from {LENGTHS[-2]:,} multiplied them by"
        f" {whole['MB'] / half['MB']:.1f} and {whole['ms'] / half['ms']:.1f}.",
        "Linear layers cost the same for each token, but every head of every layer keeps a T × T table of weights."
        f" Those tables went from {first['MB in T × T'] / first['MB']:.0%} of the memory to"
        f" {whole['MB in T × T'] / whole['MB']:.0%}. FlashAttention never stores them, though it still does T² work.",
    ]

    def chart(title: str, unit: str) -> LineChart:
        curves = [
            Curve("measured", list(LENGTHS), [row[unit] for row in figures.values()]),
            Curve("in proportion to T", list(LENGTHS), [first[unit] * length / LENGTHS[0] for length in LENGTHS]),
        ]
        return LineChart(title, "T", unit, curves)

    charts = chart("Memory kept for the backward pass", "MB"), chart("Time, forward and backward", "ms")
    return Findings(bisect([1.5, 2.5, 4.5], whole["MB"] / half["MB"]), lines, figures, list(charts))
