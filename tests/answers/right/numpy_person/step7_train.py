import numpy as np
import torch


def next_token_loss(logits, targets):
    z = logits - logits.amax(axis=-1, keepdims=True)
    picked = torch.take_along_dim(z, targets[..., np.newaxis], dim=-1)[..., 0]
    return (z.exp().sum(axis=-1).log() - picked).mean()


def train_step(model, optimizer, x, y):
    for group in optimizer.param_groups:
        for p in group["params"]:
            p.grad = None
    loss = next_token_loss(model(x), y)
    torch.autograd.backward(loss)
    optimizer.step()
    return float(loss.detach().numpy())


def evaluate(model, batches):
    mode, grad = model.training, torch.is_grad_enabled()
    model.train(False)
    torch.set_grad_enabled(False)
    try:
        return float(np.mean([next_token_loss(model(x), y).numpy() for x, y in batches]))
    finally:
        torch.set_grad_enabled(grad)
        model.train(mode)
