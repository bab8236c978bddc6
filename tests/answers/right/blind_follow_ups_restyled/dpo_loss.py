import torch
from torch.nn import functional as F


def answer_log_probs(logits, ids, mask):
    labels = ids.masked_fill(~mask, -100).roll(-1, 1)
    return -F.cross_entropy(logits.transpose(1, 2), labels, reduction="none").sum(-1)


def dpo_loss(chosen, rejected, ref_chosen, ref_rejected, beta):
    rewards = beta * torch.stack([chosen - ref_chosen.detach(), rejected - ref_rejected.detach()], 1)
    return F.cross_entropy(rewards, torch.zeros(len(chosen), dtype=torch.long))
