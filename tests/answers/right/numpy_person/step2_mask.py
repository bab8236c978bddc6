import numpy as np
import torch


def causal_mask(size):
    return torch.from_numpy(np.tri(size, dtype=bool))


def masked_softmax(scores, mask):
    s = scores + torch.as_tensor(np.where(mask.numpy(), 0, -np.inf), dtype=scores.dtype)
    e = torch.exp(s - torch.from_numpy(s.detach().numpy().max(axis=-1, keepdims=True)))
    return e / e.sum(axis=-1, keepdims=True)
