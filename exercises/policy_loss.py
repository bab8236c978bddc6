"""The clipped policy loss with group advantages, as in GRPO.

G answers are sampled for each of P prompts, and each answer gets one reward.
"""

import torch


def group_advantages(rewards: torch.Tensor) -> torch.Tensor:
    """Turn float rewards (P, G) into advantages (P, G), leaving `rewards` unchanged.

    An advantage says how many standard deviations an answer lies above the mean of its
    own prompt's G answers. G is at least 2, and the variance may divide by G or by G - 1.
    A group whose rewards are all 0, or all 1, gets zeros; an epsilon of up to 1e-4 is fine.

    >>> group_advantages(torch.tensor([[1.0, 0.0, 0.5], [1.0, 1.0, 1.0]])).sign()
    tensor([[ 1., -1.,  0.],
            [ 0.,  0.,  0.]])
    """
    raise NotImplementedError


def policy_loss(
    log_probs: torch.Tensor, old_log_probs: torch.Tensor, advantages: torch.Tensor, mask: torch.Tensor, clip: float
) -> torch.Tensor:
    """Return PPO's clipped loss, as a tensor with no axes that carries gradients to `log_probs`.

    `log_probs` (B, T) are the sampled tokens' log-probabilities now, and `old_log_probs`
    those when they were sampled. Both may be as low as -30. `advantages` (B,) has one for
    each answer. Only tokens where the bool `mask` (B, T) is True count, and every row has
    some. Leave every argument unchanged.

    A token's ratio is its probability now over its old one. Its gain is the advantage
    times the ratio, or times the ratio held within 1 ± `clip`, whichever gain is lower.
    The loss is minus the mean gain, with no KL term. Take the mean over each answer's
    tokens and then over the answers, or over all counted tokens at once: both pass.

    >>> now, old = torch.tensor([[0.6, 0.1]]).log(), torch.tensor([[0.3, 0.2]]).log()
    >>> policy_loss(now, old, torch.tensor([1.0]), torch.tensor([[True, True]]), clip=0.2)
    tensor(-0.8500)
    """
    raise NotImplementedError
