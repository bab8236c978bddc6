"""Looks the step up in a table of the whole schedule, with the cosine written as a square."""

import numpy as np


def learning_rate(step, max_lr, min_lr, warmup_steps, total_steps):
    rise = np.linspace(0, max_lr, warmup_steps + 1)[1:]
    angles = np.linspace(0, np.pi / 2, total_steps - warmup_steps + 1)
    fall = max_lr * np.cos(angles) ** 2 + min_lr * np.sin(angles) ** 2
    table = np.concatenate([rise, fall])
    return table[min(step, total_steps)]
