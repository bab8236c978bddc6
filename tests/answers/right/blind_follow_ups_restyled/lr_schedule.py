import numpy as np


def learning_rate(step, max_lr, min_lr, warmup_steps, total_steps):
    if step + 1 <= warmup_steps:
        return np.linspace(0, max_lr, warmup_steps + 1)[step + 1]
    angle = np.interp(step, [warmup_steps, total_steps], [0, np.pi / 2])
    return max_lr * np.cos(angle) ** 2 + min_lr * np.sin(angle) ** 2
