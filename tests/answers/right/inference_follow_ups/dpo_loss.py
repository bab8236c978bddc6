import torch


def answer_log_probs(logits, ids, mask):
    totals = []
    for row in range(len(ids)):
        places = mask[row].nonzero().flatten()
        cost = torch.nn.functional.cross_entropy(logits[row, places - 1], ids[row, places], reduction="sum")
        totals.append(-cost)
    return torch.stack(totals)


def dpo_loss(chosen, rejected, ref_chosen, ref_rejected, beta):
    rewards = beta * (torch.stack([chosen, rejected], 1) - torch.stack([ref_chosen, ref_rejected], 1).detach())
    return (rewards.logsumexp(1) - rewards[:, 0]).sum() / len(rewards)
