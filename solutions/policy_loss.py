"""The clipped policy loss with group advantages."""

import torch


def group_advantages(rewards: torch.Tensor) -> torch.Tensor:
    mean = rewards.mean(dim=1, keepdim=True)  # (P, 1)
    std = rewards.std(dim=1, keepdim=True)
    return (rewards - mean) / (std + 1e-6) * (std > 0)  # the mean of equal rewards may be off by a rounding


def policy_loss(
    log_probs: torch.Tensor, old_log_probs: torch.Tensor, advantages: torch.Tensor, mask: torch.Tensor, clip: float
) -> torch.Tensor:
    ratio = (log_probs - old_log_probs).exp()  # (B, T)
    clipped = ratio.clamp(1 - clip, 1 + clip)
    A = advantages[:, None]  # (B, 1), shared by an answer's tokens
    gain = torch.minimum(ratio * A, clipped * A)
    per_answer = (gain * mask).sum(dim=1) / mask.sum(dim=1)  # (B,)
    return -per_answer.mean()
