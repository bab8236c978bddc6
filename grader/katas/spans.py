"""Masks over the answers in a batch of prompts and answers."""

import torch

from gptkata.grader.engine.judge.trial import Trial


def answer_mask(trial: Trial, rows: int, length: int) -> torch.Tensor:
    """The first row has the longest answer that fits. The others are all of different lengths, and padded."""
    sizes = [length - 1, *trial.random.sample(range(1, length - 2), rows - 1)]
    starts = [1, *(trial.random.randrange(2, length - size) for size in sizes[1:])]
    places = torch.arange(length) - torch.tensor(starts)[:, None]
    return (places >= 0) & (places < torch.tensor(sizes)[:, None])
