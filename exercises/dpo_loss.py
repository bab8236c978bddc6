"""Direct preference optimisation: learn from pairs of a chosen and a rejected answer.

B is the batch, T the length and V the vocabulary size. Both results must carry gradients.
Leave every argument unchanged.
"""

import torch
from torch.nn import functional as F


def answer_log_probs(logits: torch.Tensor, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Return the log-probability (B,) that a model gives to the whole answer in each row of `ids` (B, T).

    A row is a prompt, an answer and perhaps padding, which may be any valid id. The bool
    `mask` (B, T) is True at the answer's tokens, and never at position 0. `logits`
    (B, T, V) is the model's output for `ids`, and nothing has been shifted yet. Logits may
    be anywhere from -1e3 to 1e3.

    >>> logits = torch.tensor([[[0.2, 0.8], [0.5, 0.5], [0.9, 0.1]]]).log()
    >>> answer_log_probs(logits, torch.tensor([[0, 1, 0]]), torch.tensor([[False, True, True]])).exp()
    tensor([0.4000])
    """
    raise NotImplementedError


def dpo_loss(
    chosen: torch.Tensor, rejected: torch.Tensor, ref_chosen: torch.Tensor, ref_rejected: torch.Tensor, beta: float
) -> torch.Tensor:
    """Return the mean DPO loss of B pairs, as a tensor with no axes.

    Each tensor (B,) holds answers' log-probabilities: two under the policy, and two under
    the frozen reference, which need no gradient. An answer's reward is `beta` times the
    log of the ratio of its probability under the policy to that under the reference. The
    chosen answer wins with a chance that is the sigmoid of its lead in reward, and the
    loss is minus the log of that chance. A lead may be 0, or as large as ±1e3.

    >>> dpo_loss(*torch.tensor([[-3.0], [-9.0], [-4.0], [-6.0]]), beta=0.5)
    tensor(0.1269)
    """
    raise NotImplementedError
