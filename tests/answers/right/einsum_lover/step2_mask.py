import torch


def causal_mask(size):
    t = torch.arange(size)
    return t[:, None] >= t[None, :]


def masked_softmax(scores, mask):
    s = scores + mask.to(scores.dtype).log()
    return torch.einsum("...ij,...i->...ij", e := (s - s.amax(-1, keepdim=True)).exp(), 1 / e.sum(-1))
