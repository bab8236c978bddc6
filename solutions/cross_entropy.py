"""Cross-entropy by hand, with ignored positions and label smoothing."""

import torch


def cross_entropy(
    logits: torch.Tensor, targets: torch.Tensor, ignore_index: int = -100, label_smoothing: float = 0.0
) -> torch.Tensor:
    counted = targets != ignore_index
    log_probs = logits.log_softmax(dim=-1)[counted]  # (N, V), for the N positions that count
    on_target = -log_probs.gather(1, targets[counted][:, None]).squeeze(1)  # (N,)
    on_uniform = -log_probs.mean(dim=1)  # (N,)
    losses = (1 - label_smoothing) * on_target + label_smoothing * on_uniform
    return losses.mean()
