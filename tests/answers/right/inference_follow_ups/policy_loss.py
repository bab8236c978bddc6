import statistics

import torch


def group_advantages(rewards):
    rows = []
    for group in rewards.tolist():
        spread = statistics.stdev(group)
        rows.append([(reward - statistics.mean(group)) / spread if spread else 0.0 for reward in group])
    return torch.tensor(rows)


def policy_loss(log_probs, old_log_probs, advantages, mask, clip):
    total = 0
    for now, old, advantage, counted in zip(log_probs, old_log_probs.detach(), advantages.tolist(), mask):
        ratio = now[counted].exp() / old[counted].exp()
        held = ratio.clamp(max=1 + clip) if advantage > 0 else ratio.clamp(min=1 - clip)
        total = total - advantage * held.mean()
    return total / len(mask)
