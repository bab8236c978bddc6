"""Evaluates a deep copy, so the model's own mode never changes."""

import copy

import torch
from torch import nn


def next_token_loss(logits, targets):
    return nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten())


def train_step(model, optimizer, x, y):
    optimizer.zero_grad()
    loss = next_token_loss(model(x), y)
    loss.backward()
    optimizer.step()
    return loss.item()


def evaluate(model, batches):
    twin = copy.deepcopy(model).eval()
    with torch.no_grad():
        return sum(next_token_loss(twin(x), y).item() for x, y in batches) / len(batches)
