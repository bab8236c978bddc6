from statistics import fmean

import torch
from torch import nn
from utils import evaluating

CRITERION = nn.CrossEntropyLoss(reduction="none")


def next_token_loss(logits, targets):
    return CRITERION(logits.flatten(0, 1), targets.flatten()).mean()


def train_step(model, optimizer, x, y):
    losses = []

    def closure():
        optimizer.zero_grad(set_to_none=False)
        loss = next_token_loss(model(x), y)
        loss.backward()
        losses.append(loss.item())
        return loss

    optimizer.step(closure)
    return losses[0]


def evaluate(model, batches):
    with evaluating(model), torch.inference_mode():
        return fmean(next_token_loss(model(x), y).item() for x, y in batches)
