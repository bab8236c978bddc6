"""The usual learning-rate schedule: a linear warm-up, then a cosine decay."""

import math


def learning_rate(step: int, max_lr: float, min_lr: float, warmup_steps: int, total_steps: int) -> float:
    """Return the learning rate for the update numbered `step`, as a Python float.

    Steps count from 0. 0 <= warmup_steps < total_steps, and 0 <= min_lr <= max_lr.

    Warm-up: over the first `warmup_steps` steps, if there are any, the rate rises in a
    straight line. Step 0 gets max_lr / warmup_steps, so that no update is wasted, and
    step warmup_steps - 1 gets max_lr. `min_lr` plays no part here.

    Decay: half a period of a cosine, from max_lr at step `warmup_steps` down to min_lr
    at step `total_steps`. From there on, the rate stays at min_lr.

    >>> [round(learning_rate(step, 1.0, 0.2, 2, 6), 2) for step in range(8)]
    [0.5, 1.0, 1.0, 0.88, 0.6, 0.32, 0.2, 0.2]

    Not allowed: the schedulers in torch.optim.lr_scheduler.
    """
    raise NotImplementedError
