import torch


def group_advantages(rewards):
    centred = rewards - rewards.mean(-1)[:, None]
    return centred * torch.rsqrt(centred.square().mean(-1)[:, None] + 1e-4)


def policy_loss(log_probs, old_log_probs, advantages, mask, clip):
    ratio = torch.exp(log_probs - old_log_probs)[mask]
    each = advantages.repeat_interleave(mask.sum(1))
    return torch.max(-each * ratio, -each * torch.clip(ratio, 1 - clip, 1 + clip)).mean()
