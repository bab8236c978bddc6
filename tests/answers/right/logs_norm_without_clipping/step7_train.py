"""Measures the gradient norm with an infinite limit, and zeroes before and after."""

import torch
from torch import nn


def next_token_loss(logits, targets):
    return nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten())


def train_step(model, optimizer, x, y):
    optimizer.zero_grad()
    loss = next_token_loss(model(x), y)
    loss.backward()
    train_step.last_norm = float(nn.utils.clip_grad_norm_(model.parameters(), float("inf")))
    optimizer.step()
    optimizer.zero_grad()
    return loss.item()


@torch.no_grad()
def evaluate(model, batches):
    mode = model.training
    model.eval()
    losses = [next_token_loss(model(x), y).item() for x, y in batches]
    model.train(mode)
    return sum(losses) / len(losses)
