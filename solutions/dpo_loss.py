"""Direct preference optimisation."""

import torch
from torch.nn import functional as F


def answer_log_probs(logits: torch.Tensor, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    log_probs = logits[:, :-1].log_softmax(dim=-1)  # position t predicts token t + 1
    per_token = log_probs.gather(-1, ids[:, 1:, None])[..., 0]  # (B, T - 1)
    return (per_token * mask[:, 1:]).sum(dim=1)


def dpo_loss(
    chosen: torch.Tensor, rejected: torch.Tensor, ref_chosen: torch.Tensor, ref_rejected: torch.Tensor, beta: float
) -> torch.Tensor:
    chosen_reward = beta * (chosen - ref_chosen)
    rejected_reward = beta * (rejected - ref_rejected)
    lead = chosen_reward - rejected_reward  # (B,)
    return -F.logsigmoid(lead).mean()
