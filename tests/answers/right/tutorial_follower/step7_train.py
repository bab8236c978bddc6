import torch
from torch.nn import functional as F


def next_token_loss(logits, targets):
    B, T, C = logits.shape
    return F.cross_entropy(logits.reshape(B * T, C), targets.reshape(B * T))


def train_step(model, optimizer, x, y):
    loss = next_token_loss(model(x), y)
    optimizer.zero_grad(set_to_none=True)
    loss.backward()
    optimizer.step()
    return loss.item()


@torch.no_grad()
def evaluate(model, batches):
    was_training = model.training
    model.eval()
    losses = torch.zeros(len(batches))
    for k in range(len(batches)):
        X, Y = batches[k]
        losses[k] = next_token_loss(model(X), Y).item()
    if was_training:
        model.train()
    return losses.mean().item()
