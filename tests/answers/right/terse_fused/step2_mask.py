import torch

causal_mask = lambda size: torch.ones(size, size, dtype=bool).tril()
masked_softmax = lambda scores, mask: scores.where(mask, -torch.inf).softmax(-1)
