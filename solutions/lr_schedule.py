"""The usual learning-rate schedule: a linear warm-up, then a cosine decay."""

import math


def learning_rate(step: int, max_lr: float, min_lr: float, warmup_steps: int, total_steps: int) -> float:
    if step < warmup_steps:
        return max_lr * (step + 1) / warmup_steps
    progress = min((step - warmup_steps) / (total_steps - warmup_steps), 1.0)  # from 0 to 1
    height = 0.5 * (1 + math.cos(math.pi * progress))  # from 1 to 0
    return min_lr + height * (max_lr - min_lr)
