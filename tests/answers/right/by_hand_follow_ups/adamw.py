"""Makes its state lazily, keeps running powers in place of a count, and writes through `.data`."""

import torch


class Slot:
    def __init__(self, like):
        self.first, self.second = torch.zeros(like.shape), torch.zeros(like.shape)
        self.power1 = self.power2 = 1.0


class AdamW:
    def __init__(self, params, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):
        self.slots = dict.fromkeys(params)
        self.config = (lr, *betas, eps, weight_decay)

    def step(self):
        lr, b1, b2, eps, decay = self.config
        for w in [w for w in self.slots if w.grad is not None]:
            s = self.slots[w] = self.slots[w] or Slot(w)
            s.power1, s.power2 = s.power1 * b1, s.power2 * b2
            s.first.lerp_(w.grad, 1 - b1)
            s.second.mul_(b2).addcmul_(w.grad, w.grad, value=1 - b2)
            denominator = s.second.sqrt() / (1 - s.power2) ** 0.5 + eps
            w.data = w.data - lr * (s.first / (1 - s.power1) / denominator + decay * w.data)

    def zero_grad(self):
        for w in self.slots:
            w.grad = None
