"""The loss is a Categorical log-probability; the mode is switched around each batch."""

import torch


def next_token_loss(logits, targets):
    return -torch.distributions.Categorical(logits=logits).log_prob(targets).mean()


def train_step(model, optimizer, x, y):
    optimizer.zero_grad()
    loss = next_token_loss(model(x), y)
    loss.backward()
    optimizer.step()
    return loss.item()


def evaluate(model, batches):
    mean = 0.0
    for n, (x, y) in enumerate(reversed(batches), 1):
        mode = model.training
        with torch.no_grad():
            mean += (next_token_loss(model.eval().forward(x), y).item() - mean) / n
        model.train(mode)
    return mean
