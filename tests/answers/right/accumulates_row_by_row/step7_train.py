"""One update, from gradients accumulated over micro-batches."""

import torch
from torch import nn


def next_token_loss(logits, targets):
    return nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten())


def train_step(model, optimizer, x, y):
    optimizer.zero_grad()
    total = 0.0
    for xs, ys in zip(x.split(1), y.split(1)):
        loss = next_token_loss(model(xs), ys) / len(x)
        loss.backward()
        total += loss.item()
    optimizer.step()
    return total


@torch.no_grad()
def evaluate(model, batches):
    mode = model.training
    model.eval()
    losses = [next_token_loss(model(x), y).item() for x, y in batches]
    model.train(mode)
    return sum(losses) / len(losses)
