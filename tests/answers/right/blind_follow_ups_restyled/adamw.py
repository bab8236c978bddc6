import math

import torch


class AdamW(torch.optim.Optimizer):
    def __init__(self, params, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):
        super().__init__(params, dict(lr=lr, betas=betas, eps=eps, wd=weight_decay))

    def step(self):
        for group in self.param_groups:
            b1, b2 = group["betas"]
            for p in group["params"]:
                if p.grad is not None:
                    s, g = self.state[p], p.grad.double()
                    if not s:
                        s.update(n=0, mean=torch.zeros_like(g), square=torch.zeros_like(g))
                    s["n"] += 1
                    s["mean"].lerp_(g, 1 - b1)
                    s["square"].mul_(b2).addcmul_(g, g, value=1 - b2)
                    below = s["square"].sqrt() / math.sqrt(1 - b2 ** s["n"]) + group["eps"]
                    change = s["mean"] / below / (1 - b1 ** s["n"]) + group["wd"] * p.data
                    p.data.sub_(change.to(p.dtype), alpha=group["lr"])
