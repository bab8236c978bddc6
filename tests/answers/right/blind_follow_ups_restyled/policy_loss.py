import torch


def group_advantages(rewards):
    out = torch.zeros_like(rewards)
    for i, row in enumerate(rewards):
        if row.max() > row.min():
            out[i] = (row - row.mean()) / (row.std(correction=0) + 1e-4)
    return out


def policy_loss(log_probs, old_log_probs, advantages, mask, clip):
    gains = []
    for now, old, a, m in zip(log_probs, old_log_probs.detach(), advantages.tolist(), mask):
        ratio = torch.exp(now[m] - old[m])
        gains.append(a * (ratio.clamp(max=1 + clip) if a >= 0 else ratio.clamp(min=1 - clip)).mean())
    return -torch.stack(gains).mean()
